"""Which rows are results, their score after 90 minutes, and how they went on from there."""

from collections.abc import Callable, Sequence

import numpy as np

from pitchcast.pipeline.matches.schema import GOALS, GOALS_AFTER_EXTRA_TIME, SHOOTOUT, SIDES
from pitchcast.pipeline.matches.statistics import pair
from pitchcast.pipeline.sources.cells import each
from pitchcast.pipeline.sources.layouts import is_status
from pitchcast.pipeline.sources.match_rows import MatchRows, Values
from pitchcast.pipeline.sources.numbers import BLANKS
from pitchcast.pipeline.sources.scores import BadScoreError, leading_pair, parse_goals, parse_score
from pitchcast.pipeline.sources.words import parse_flag, says

_MOST_IN_EXTRA_TIME = 6
_LATER_COLUMNS = {
    *("extra_time", "shootout", "status"),
    *("home_goals_90", "home_goals_in_extra_time", "home_goals_aet", "home_shootout"),
}


def read_unfinished(rows: MatchRows) -> np.ndarray:
    """Which rows have a status that says that their score, if any, is not a result."""
    if "status" not in rows:
        return np.zeros(len(rows), dtype=bool)
    status = rows.text("status")
    called_off = each(lambda cell: says(cell, "called off"), status, bool)
    rows.drop("status", called_off, "matches that were abandoned or cancelled")
    pending = each(lambda cell: says(cell, "unfinished") or parse_flag(cell) is False, status, bool)
    return called_off | pending


def read_results(rows: MatchRows, unfinished: np.ndarray) -> Values:
    """Goals, and the columns of `AFTERMATH` that the table has. Pairs are arrays of (rows, 2)."""
    final, shootout, extra_time = _written_scores(rows, unfinished)
    played = ~np.isnan(final[:, 0])
    if "status" in rows:
        _check_status(rows, played, unfinished)
        final[unfinished], played = np.nan, played & ~unfinished
    if not (rows.columns.named.keys() & _LATER_COLUMNS or extra_time.any() or _any(shootout)):
        return dict(zip(GOALS, final.T, strict=True))

    shootout = _first(shootout, _numbers(rows, "shootout"), _remarked_shootouts(rows))
    shootout[(shootout[:, 0] == shootout[:, 1]) | unfinished] = np.nan
    ninety, added = _numbers(rows, "goals_90"), _numbers(rows, "goals_in_extra_time")
    # football-data.org adds the shoot-out to the final score.
    without_kicks = final - shootout
    expected = _first(ninety + np.nan_to_num(added), without_kicks[:, ::-1] + 0 * added)
    final = np.where((without_kicks == expected).all(axis=1, keepdims=True), without_kicks, final)
    # Without the score after 90 minutes, take away extra time if that leaves a draw.
    level = final - added
    ninety = _first(ninety, np.where(level == level[:, ::-1], level, np.nan), final)
    ninety = np.where(((ninety >= 0) & (ninety <= final)).all(axis=1, keepdims=True), ninety, final)

    remarks = rows.text("extra_time")
    remarked = each(leading_pair, remarks, float).reshape(-1, 2)
    remarked[(remarked - final > _MOST_IN_EXTRA_TIME).any(axis=1)] = np.nan  # A time of day, say.
    after = _first(_numbers(rows, "goals_aet"), remarked)
    flagged = each(lambda cell: bool(parse_flag(cell)), remarks, bool)
    extra_time |= flagged | (ninety < final).any(axis=1) | (after > final).any(axis=1)
    extra_time |= each(lambda cell: says(cell, "after extra time"), rows.text("status"), bool)
    # A column that is filled for every match says nothing about this one.
    for column in (added, after, remarked):
        filled = ~np.isnan(column[:, 0])
        extra_time |= filled & (not filled[played].all() or played.sum() == 1)
    extra_time &= played
    after = np.where(extra_time[:, None], np.fmax(after, final), np.nan)

    values = dict(zip(GOALS, ninety.T, strict=True))
    if extra_time.any() or rows.heading("extra_time") == "extra_time":
        values["extra_time"] = extra_time.astype(float)
    values |= zip(GOALS_AFTER_EXTRA_TIME, after.T, strict=True)
    return values | dict(zip(SHOOTOUT, shootout.T, strict=True))


def shootout_winners(rows: MatchRows, values: Values) -> Values:
    """`home` or `away`, from the kicks or from a column that names the club or its side."""
    if "shootout_winner" not in rows and SHOOTOUT[0] not in values:
        return {}
    winners = np.full(len(rows), np.nan, dtype=object)
    named = np.array(rows.text("shootout_winner"), dtype=object)
    for side, other in (SIDES, SIDES[::-1]):
        won = (named == side) | (named == values[f"{side}_team"])
        if SHOOTOUT[0] in values:
            won |= values[f"{side}_shootout"] > values[f"{other}_shootout"]
        winners[won] = side
    return {"shootout_winner": winners}


def _written_scores(
    rows: MatchRows, unfinished: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The final score, the shoot-out and the mark of extra time, as the score's cells give them."""
    if "score" in rows:
        cells = rows.text("score")
        for place in rows.columns.other_scores:
            others = rows.cells.text(place)
            cells = [
                cell or (other if leading_pair(other)[0] >= 0 else "")
                for cell, other in zip(cells, others, strict=True)
            ]
        scores = _parsed(rows, "score", cells, parse_score, unfinished)
        return scores[:, :2], scores[:, 2:4], scores[:, 4] == 1
    home, away = (_parsed(rows, name, rows.text(name), parse_goals, unfinished) for name in GOALS)
    final = np.column_stack([home[:, 0], away[:, 0]])
    unknown = np.isnan(final)
    for side, column in enumerate(GOALS):
        alone = rows.usable & ~unfinished & unknown[:, side] & ~unknown[:, 1 - side]
        rows.reject(column, alone, "Only one side has goals. Fill in both, or neither.")
    return final, np.column_stack([home[:, 1], away[:, 1]]), np.zeros(len(rows), dtype=bool)


def _parsed(
    rows: MatchRows,
    column: str,
    cells: Sequence[str],
    parse: Callable[[str], tuple[float, ...]],
    unfinished: np.ndarray,
) -> np.ndarray:
    faults: dict[str, str] = {}

    def attempt(cell: str) -> tuple[float, ...]:
        try:
            return parse(cell)
        except BadScoreError as error:
            faults[cell] = str(error)
            return parse("")

    parsed = each(attempt, cells, float).reshape(len(cells), len(parse("")))
    for explanation in dict.fromkeys(faults.values()):
        rows.reject(column, (each(faults.get, cells) == explanation) & ~unfinished, explanation)
    return parsed


def _check_status(rows: MatchRows, scored: np.ndarray, unfinished: np.ndarray) -> None:
    status = rows.text("status")
    known = each(lambda cell: is_status(cell) or cell.casefold() in BLANKS, status, bool)
    rows.reject(
        "status",
        scored & ~known,
        "This status does not say whether the match was finished. Write finished, postponed or "
        "abandoned, or take every score as a result with matches: {columns: {status: ''}}",
    )
    void = scored & unfinished & rows.usable
    reason = "scores of matches that are not finished"
    rows.findings.note("blanked", reason, rows.cite("status", void), int(void.sum()))


def _numbers(rows: MatchRows, measure: str) -> np.ndarray:
    """A pair of further scores, with NaN unless both are whole numbers."""
    if pair(measure)[0] not in rows:
        return np.full((len(rows), 2), np.nan)
    places = [rows.columns.named[column] for column in pair(measure)]
    values = np.column_stack([rows.cells.numbers(place)[0] for place in places])
    return np.where(((values >= 0) & (values % 1 == 0)).all(axis=1, keepdims=True), values, np.nan)


def _remarked_shootouts(rows: MatchRows) -> np.ndarray:
    """From one column. In `5-4 Torquay`, the winner's kicks come first."""
    remarks = rows.text("shootout")
    kicks = each(leading_pair, remarks, float).reshape(-1, 2)
    visitors = rows.text("away_team")
    for at in np.flatnonzero(kicks[:, 0] > kicks[:, 1]):
        if remarks[at].endswith(f" {visitors[at]}"):
            kicks[at] = kicks[at, ::-1].copy()
    return kicks


def _first(*options: np.ndarray) -> np.ndarray:
    """For each row, the first of the pairs that is known."""
    chosen = options[0]
    for option in options[1:]:
        chosen = np.where(np.isnan(chosen).any(axis=1, keepdims=True), option, chosen)
    return chosen


def _any(values: np.ndarray) -> bool:
    return not np.isnan(values).all()
