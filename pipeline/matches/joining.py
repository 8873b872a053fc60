"""One row for each match, from the rows of any number of files."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pitchcast.pipeline.matches.findings import Findings
from pitchcast.pipeline.matches.identity import identify_matches
from pitchcast.pipeline.matches.schema import GOALS, KEYS, SIDES
from pitchcast.pipeline.matches.statistics import pair, statistics_in

_ORIGIN = ["file", "row", "source"]
# Providers define these differently, so a mixture could be inconsistent.
_RELATED = (("shots_on_target", "shots"), ("possession", "touches", "passes"))


def join_rows(
    rows: pd.DataFrame, quotes: Sequence[Sequence[str]], details: Sequence[str], findings: Findings
) -> pd.DataFrame:
    """Merge rows of the same match.

    The lowest `source` gives the values and the lowest `date_rank` the date. Each of `quotes` is
    a set of columns to take together, and each of `details` comes from the first row that has it.
    """
    numbers = identify_matches(rows)
    shared = pd.Index(numbers).duplicated(keep=False)
    if not shared.any():
        return rows
    alone = rows[~shared]
    rows = rows[shared].assign(match=numbers[shared]).sort_values(["match", "source", "row"])
    groups = [*_statistic_groups(rows.columns), *map(list, quotes)]
    values = [column for group in groups for column in group]

    _refuse_conflicts(
        rows,
        ["match", "source"],
        [*GOALS, "date", *values],
        "A file lists a match twice, with different values. Remove or correct one row.",
        findings,
    )
    twice = rows.duplicated(["match", "source"])
    findings.note_rows("merged", "rows that repeat another in the same file", rows[twice])
    if twice.any():
        rows = rows.groupby(["match", "source"], as_index=False).first()
    _refuse_conflicts(
        rows,
        ["match"],
        GOALS,
        "Files disagree on a score. Correct one, or if it counts extra time and the other does "
        "not, remove its columns of goals.",
        findings,
    )
    findings.note_rows("merged", "rows joined to another file's", rows[rows.duplicated("match")])

    # The date of a result beats one from a list of fixtures.
    dated = rows.assign(unplayed=rows["home_goals"].isna())
    dated = dated.sort_values(["match", "unplayed", "date_rank", "source"])
    merged = dated.drop_duplicates("match").set_index("match")[[*KEYS, *GOALS, *_ORIGIN]]
    moved = rows["date"] != rows["match"].map(merged["date"])
    findings.note_rows("merged", "dates overruled by another file", rows[moved])
    taken = [_from_one_source(rows, group, findings) for group in groups]
    merged = pd.concat([merged, *taken, rows.groupby("match")[list(details)].first()], axis=1)
    return pd.concat([alone[merged.columns], merged], ignore_index=True)


def _statistic_groups(columns: Sequence[str]) -> list[list[str]]:
    groups: dict[object, list[str]] = {}
    for name in statistics_in(columns):
        family = next((related for related in _RELATED if name in related), name)
        groups.setdefault(family, []).extend(pair(name))
    return list(groups.values())


def _from_one_source(rows: pd.DataFrame, columns: list[str], findings: Findings) -> pd.DataFrame:
    """For each match, `columns` from the first of the rows that know the most of them."""
    known = rows[columns].notna().sum(axis=1)
    fullest = rows.loc[known.groupby(rows["match"]).idxmax()]
    chosen = fullest.set_index("match")[columns]
    # A team's own file knows only that team's side.
    for side in SIDES:
        own = [column for column in columns if column.startswith(f"{side}_")]
        if own and (lacking := chosen[own].isna().all(axis=1)).any():
            others = rows.dropna(subset=own, how="all").drop_duplicates("match").set_index("match")
            chosen.loc[lacking, own] = others[own].reindex(chosen.index[lacking])
    offered, used = rows[columns].to_numpy(), chosen.loc[rows["match"]].to_numpy()
    overruled = (~np.isnan(offered) & ~np.isclose(offered, used)).any(axis=1)
    names = ", ".join(statistics_in(columns) or columns)
    findings.note_rows("merged", f"{names} overruled by another file", rows[overruled])
    return chosen


def _refuse_conflicts(
    rows: pd.DataFrame, by: list[str], columns: list[str], explanation: str, findings: Findings
) -> None:
    """Name each row that contradicts an earlier one in its group. A gap contradicts nothing."""
    rows = rows[rows.duplicated(by, keep=False)]
    groups = rows.groupby(by).ngroup()
    named = pd.Series(False, rows.index)
    disputed = (rows[columns].groupby(groups).max() > rows[columns].groupby(groups).min()).any()
    for column in disputed.index[disputed]:
        known = rows.loc[rows[column].notna(), [column, "file", "row"]]
        first = known.groupby(groups).transform("first")
        differs = (known[column] != first[column]) & ~named[known.index]
        at = known.index[differs]
        named[at] = True
        findings.problem(
            explanation,
            [
                f"{home} v {away}: {findings.place(file, row, column)} has {_shown(value)}, but "
                f"{findings.place(first_file, first_row, column)} has {_shown(first_value)}"
                for (home, away), (value, file, row), (first_value, first_file, first_row) in zip(
                    rows.loc[at, ["home_team", "away_team"]].to_numpy(),
                    known.loc[at].to_numpy(),
                    first.loc[at].to_numpy(),
                    strict=True,
                )
            ],
        )


def _shown(value: object) -> str:
    return f"{value:%Y-%m-%d}" if isinstance(value, pd.Timestamp) else f"{value:g}"
