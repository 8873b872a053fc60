"""From a file's header to our columns. The words themselves are in `words.yaml`."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from pitchcast.models.outcomes import PROBABILITIES
from pitchcast.pipeline.matches.schema import (
    AFTERMATH,
    CLOSING_ODDS,
    CLOSING_TOTALS_ODDS,
    GOALS,
    ODDS,
    SHOOTOUT,
    SIDES,
    STATISTICS,
    TOTALS_ODDS,
)
from pitchcast.pipeline.matches.statistics import pair
from pitchcast.pipeline.sources.cells import Cells
from pitchcast.pipeline.sources.headers import column_key
from pitchcast.pipeline.sources.words import WORDS, Meaning, SideWords, meanings, parse_flag, says

KEPT = "kept:"
"""Marks a column that the user asked to keep, whose name could be any of our own."""

_CLUBS = pair("team")
_OUR_KEYS = {
    column_key(column): column
    for column in (*WORDS["columns"], *(name for m in WORDS["measures"] for name in pair(m)))
}
_SIDED = re.compile(r"(home|away)(?:[\W_]+|(?=(?-i:[A-Z])))(.+)", re.IGNORECASE)
_SCORE = re.compile(r"\d ?[-:\u2013] ?\d|^\[\d+,? \d")
_NOT_STATISTICS = frozenset(["", *WORDS["not statistics"].split()])


class Layout(IntEnum):
    """Where files disagree on a statistic or a price, the first of these wins."""

    OURS = 0
    PREMIERLEAGUE = 1
    FOOTBALL_DATA = 2
    FIXTUREDOWNLOAD = 3
    EMBEDDED = 4


def _quote_keys(
    columns: list[str], market: str, outcomes: Sequence[str], others: Iterable[str] = ()
) -> tuple[tuple[str, ...], list[list[str]]]:
    ours = [column_key(column) for column in columns]
    turned = [column_key("".join(column.split("_", 1)[::-1])) for column in columns]
    bookmakers = WORDS["bookmakers"].get(market, "").split()
    theirs = [[name + outcome for outcome in outcomes] for name in bookmakers]
    return tuple(columns), [ours, turned, *theirs, *map(str.split, others)]


QUOTES = dict(
    [
        _quote_keys(ODDS, "odds", "hda", WORDS["other odds"]),
        _quote_keys(TOTALS_ODDS, "totals", [">25", "<25"]),
        _quote_keys(CLOSING_ODDS, "closing", "hda"),
        _quote_keys(CLOSING_TOTALS_ODDS, "closing totals", [">25", "<25"]),
        _quote_keys(PROBABILITIES, "", "", WORDS["forecasts"]),
    ]
)
"""Columns that only make sense together, and each set of keys that can fill them, best first."""


@dataclass(frozen=True)
class Columns:
    """Where a file keeps each of our columns, by place.

    Where there is a `venue`, the file has a row for each team, and home means the row's own team.
    """

    layout: Layout
    named: dict[str, int]
    other_scores: list[int]
    """Columns to try where `score` is empty."""
    club_ids: list[int]
    """The home and the away club's ids, which stand in for a name that is missing."""
    extra: dict[str, int]
    """Further `home_` and `away_` pairs, and the columns to keep."""
    quotes: dict[tuple[str, ...], list[list[int]]]
    """For each set of prices or probabilities, the sets of columns to try in turn."""

    def missing(self) -> list[str]:
        needed = ["date", *_CLUBS, *(GOALS if self.named.keys() & GOALS else ())]
        return [name for name in needed if name not in self.named]

    def has_goals(self) -> bool:
        return bool(self.named.keys() & {"score", *GOALS})

    def used(self) -> set[int]:
        quoted = (place for options in self.quotes.values() for one in options for place in one)
        return {*self.named.values(), *self.other_scores, *self.extra.values(), *quoted}


def find_columns(cells: Cells, renamed: Mapping[str, str], keep: Sequence[str] = ()) -> Columns:
    """Recognise a table. `renamed` is the config's `columns`, and comes before all else."""
    ours_by_key = {column_key(theirs): ours for ours, theirs in renamed.items() if theirs}
    original = [column_key(name) for name in cells.header]
    given = {at: ours_by_key[key] for at, key in enumerate(original) if key in ours_by_key}
    given = {at: "home_team" if ours == "team" else ours for at, ours in given.items()}
    names = [given.get(at, name) for at, name in enumerate(_with_twins_sided(cells.header))]
    keys = list(map(column_key, names))
    places = {key: at for at, key in reversed(list(enumerate(keys)))}
    places |= {keys[at]: at for at in given}

    sides = _side_words(keys, original)
    options = _options(cells, keys, given, sides)
    for column in (ours for ours, theirs in renamed.items() if not theirs):
        options.pop(column, None)
    _settle_doubts(cells, options, places, set(given.values()), sides)
    named = {column: found[0] for column, found in options.items() if found}
    quotes = {
        columns: [[places[key] for key in keys] for keys in sets if places.keys() >= set(keys)]
        for columns, sets in QUOTES.items()
    }
    quotes = {columns: sets for columns, sets in quotes.items() if sets}
    ids = [next((at for at in options[club][1:] if keys[at].endswith("id")), -1) for club in _CLUBS]
    layout = _layout(set(places))
    columns = Columns(layout, named, options["score"][1:], [] if -1 in ids else ids, {}, quotes)
    columns.extra.update(_extra_pairs(names, columns.used()))
    for name in keep:
        # In a team's own row, a column is that team's.
        wanted = [(f"home_{name}" if "venue" in named else name, name)]
        for column, header in [*wanted, *zip(pair(name), pair(name), strict=True)]:
            if column_key(header) in places and column not in named | columns.extra:
                columns.extra[KEPT + column] = places[column_key(header)]
    return columns


def _with_twins_sided(header: Sequence[str]) -> list[str]:
    """`Home, xG, Score, xG, Away` has each side's xG. pandas calls the second one `xG.1`."""
    twins = defaultdict(list)
    for at, name in enumerate(header):
        twins[column_key(name.removesuffix(".1"))].append(at)
    names = list(header)
    for key, places in twins.items():
        if len(places) == 2 and key and not _means(key, *_CLUBS) and meanings(f"home{key}"):
            clubs = [m.column for name in header for m in meanings(column_key(name))]
            order = [club for club in dict.fromkeys(clubs) if club in _CLUBS]
            for at, club in zip(places, order, strict=False):
                names[at] = club.replace("team", key)
    return names


def _means(key: str, *columns: str, sides: SideWords = "sides") -> bool:
    return any(meaning.column in columns for meaning in meanings(key, sides))


def _side_words(keys: Sequence[str], original: Sequence[str]) -> SideWords:
    """How the header tells the sides apart."""
    if all(any(len(key) > 2 and _means(key, club) for key in original) for club in _CLUBS):
        return "sides"
    if any(len(key) > 1 and _means(key, "away_team", sides="lettered sides") for key in keys):
        return "lettered sides"
    opponents = (
        key
        for key in (*keys, *original)
        if _means(key, "away_team", sides="team sides") and not _means(key, "away_team")
    )
    return "team sides" if any(opponents) or "opponent" in keys else "sides"


def _options(
    cells: Cells, keys: Sequence[str], given: Mapping[int, str], sides: SideWords
) -> dict[str, list[int]]:
    """For each of our columns, the places that may hold it, best first."""
    found: dict[str, list[tuple[Meaning, int]]] = defaultdict(list)
    for at, key in enumerate(keys):
        if key in _OUR_KEYS and (at in given or _is_decisive(_OUR_KEYS[key])):
            found[_OUR_KEYS[key]].append((Meaning(_OUR_KEYS[key], (-1 - (at in given),)), at))
            continue
        for meaning in meanings(key, sides):
            found[meaning.column].append((meaning, at))
    options: dict[str, list[int]] = defaultdict(list)
    for column, candidates in found.items():
        side, _, measure = column.partition("_")
        partnered = f"{SIDES[side == 'home']}_{measure}" in found
        ranked = [
            (
                len(candidates) > 1 and at not in given and _is_poor(cells, at, column),
                meaning.rank,
                at,
            )
            for meaning, at in candidates
            if partnered or not meaning.needs_partner
        ]
        options[column] = [at for *_, at in sorted(ranked)]
    return options


def _is_decisive(column: str) -> bool:
    """Whether our own name beats any other. Beside `homeTeamName`, `homeTeam` is a code."""
    return "_" in column and column not in _CLUBS


def _is_poor(cells: Cells, place: int, column: str) -> bool:
    """Whether a column is empty, or has numbers for names, or no numbers for goals."""
    if cells.is_empty(place):
        return True
    if column in GOALS:
        return not any(cell[0].isdigit() for cell in cells.distinct(place))
    return column in _CLUBS and not re.search(r"[^\W\d]", "".join(cells.distinct(place)))


def _settle_doubts(
    cells: Cells,
    options: dict[str, list[int]],
    places: Mapping[str, int],
    given: set[str],
    sides: SideWords,
) -> None:
    """Strike out the options that their cells or the rest of the header rule out."""

    def only(column: str, test: Callable[[str], object]) -> None:
        if column not in given:
            options[column] = [at for at in options[column] if any(map(test, cells.distinct(at)))]

    only("status", is_status)
    if "status" not in given:  # A column of 1, 2 and 3 counts something.
        options["status"] = [at for at in options["status"] if not _counts(cells.distinct(at))]
    only("shootout", _SCORE.search)
    only("venue", lambda cell: sides == "team sides" and venue_of(cell))
    if sides == "team sides" and not options["venue"] and "home_team" not in given:
        options["home_team"] = []  # Nothing says who was at home.
    if "neutral" in places or "city" in places:
        options["country"] = []  # It is where the match was played.
    if "firstshooter" in places and "winner" in places:
        options["shootout_winner"].append(places["winner"])

    if len(options["score"]) > 1:
        only("score", re.compile(r"\d").search)
    paired = all(options[column] for column in GOALS)
    empty = paired and _is_poor(cells, options["home_goals"][0], "home_goals")
    scored = any(_SCORE.search(cell) for at in options["score"][:1] for cell in cells.distinct(at))
    unpaired = sides == "team sides" and not paired
    if given.isdisjoint(GOALS) and (
        "score" in given or unpaired or (scored and (empty or not paired))
    ):
        options.update({column: [] for column in GOALS})
    if unpaired and not scored and "score" not in given:
        options["score"] = []  # It is W, D or L.
    if any(options[column] for column in GOALS):
        options["score"] = []

    for column, goals in zip(pair("goals_90"), GOALS, strict=True):
        taken = options[goals][:1] or options["score"]
        options[column] = [at for at in options[column] if at not in taken]
    for measure in ("goals_90", "goals_in_extra_time", "goals_aet", "shootout"):
        if not all(options[column] for column in pair(measure)):
            options.update({column: [] for column in pair(measure)})
    if options[SHOOTOUT[0]] and "homeshootout" not in places:
        kicks = np.column_stack([cells.numbers(options[column][0])[0] for column in SHOOTOUT])
        decided = kicks[abs(kicks[:, 0] - kicks[:, 1]) > 0]
        if len(decided) and np.median(decided.max(axis=1)) < 3:  # Penalties during play.
            options.update({column: [] for column in SHOOTOUT})


def _counts(cells: set[str]) -> bool:
    return all(cell[-1].isdigit() for cell in cells) and None in map(parse_flag, cells)


def is_status(cell: str) -> bool:
    known = says(cell, "finished", "after extra time", "unfinished", "called off")
    return known or parse_flag(cell) is not None


def venue_of(cell: str) -> str:
    """`home`, `away` or `neutral`, or nothing. A flag says whether the team was at home."""
    named = [venue for venue in (*SIDES, "neutral") if says(cell, venue)]
    return named[0] if named else {True: "home", False: "away", None: ""}[parse_flag(cell)]


def _layout(keys: set[str]) -> Layout:
    if "fthg" in keys or (
        "homegoals" not in keys and ("div" in keys or {"country", "league", "home"} <= keys)
    ):
        return Layout.FOOTBALL_DATA
    if "roundnumber" in keys and "location" in keys:
        return Layout.FIXTUREDOWNLOAD
    return Layout.OURS


def _extra_pairs(names: Sequence[str], used: set[int]) -> dict[str, int]:
    places = {}
    for place, name in enumerate(names):
        if place not in used and (parts := _SIDED.fullmatch(name)):
            measure = "_".join(re.findall(r"[^\W_]+", parts[2].casefold()))
            if not (
                re.fullmatch(r"(.*_|team|club)?id", measure)
                or column_key(measure) in _NOT_STATISTICS
                or measure in STATISTICS
                or f"home_{measure}" in AFTERMATH
                or _means(column_key(name), *_CLUBS, *GOALS)
            ):
                places[parts[1].casefold(), measure] = place
    return {
        f"{side}_{measure}": place
        for (side, measure), place in places.items()
        if all((other, measure) in places for other in SIDES)
    }
