"""Which statistics a table has, and which of their values cannot be true."""

from collections.abc import Iterable

import pandas as pd

from pitchcast.pipeline.matches.findings import Findings
from pitchcast.pipeline.matches.schema import AFTERMATH, SIDES, STATISTICS

# For one side in one match. Each is well beyond any record.
MOST = {
    "possession": 100,
    "shots_on_target": 60,
    "shots": 100,
    "touches": 2000,
    "passes": 1600,
    "tackles": 150,
    "clearances": 200,
    "corners": 50,
    "xg": 20,
    "red_cards": 11,
}
_FRACTIONAL = ("possession", "xg")


def pair(statistic: str) -> list[str]:
    return [f"{side}_{statistic}" for side in SIDES]


def statistics_in(columns: Iterable[str]) -> list[str]:
    """Our statistics among `columns`, then users' own in alphabetical order."""
    sided = {
        name.partition("_")[2]
        for name in columns
        if name.startswith(("home_", "away_")) and name not in AFTERMATH
    }
    own = sided - {"team", "goals", *STATISTICS}
    return [name for name in STATISTICS if name in sided] + sorted(own)


def blank_impossible(rows: pd.DataFrame, findings: Findings) -> pd.DataFrame:
    """The rows with NaN for each impossible statistic. Both columns of each pair must exist."""
    rows = rows.copy(deep=False)
    present = statistics_in(rows.columns)

    def blank(reason: str, columns: list[str], wrong: pd.Series, shown: str) -> None:
        cases = (
            f"{rows.at[at, 'home_team']} v {rows.at[at, 'away_team']}, "
            f"{rows.at[at, 'date']:%Y-%m-%d} "
            f"({findings.place(rows.at[at, 'file'], rows.at[at, 'row'], shown)}: "
            f"{rows.at[at, shown]:g})"
            for at in rows.index[wrong]
        )
        findings.note("blanked", reason, cases, int(wrong.sum()))
        if wrong.any():
            rows.loc[wrong, columns] = float("nan")

    if "possession" in present:
        shares = pair("possession")
        fractions = rows[shares].sum(axis=1, skipna=False).between(0.98, 1.02)
        findings.note_rows(
            "converted", "possession from a fraction to a percentage", rows[fractions]
        )
        rows.loc[fractions, shares] = (rows.loc[fractions, shares] * 100).round(8)

    ours = [name for name in present if name in MOST]
    everything = [column for name in present for column in pair(name)]
    for name in ours:
        # Both sides at once means that the cells have slipped, so the plausible ones are wrong too.
        slipped = (rows[pair(name)] > MOST[name]).all(axis=1)
        if name != "possession":
            blank(
                "all statistics of rows whose cells have slipped",
                everything,
                slipped,
                pair(name)[0],
            )
    for name in ours:
        for column in pair(name):
            values = rows[column]
            wrong = (values < 0) | (values > MOST[name])
            if name not in _FRACTIONAL:
                wrong |= values % 1 > 0
            blank("impossible statistics", [column], wrong, column)

    if "possession" in present:
        unbalanced = (rows[shares].sum(axis=1, skipna=False) - 100).abs() > 2
        blank("possession that does not add up to 100", shares, unbalanced, shares[0])
    if {"shots", "shots_on_target"} <= set(present):
        for shots, on_target in zip(pair("shots"), pair("shots_on_target"), strict=True):
            excess = rows[on_target] > rows[shots]
            blank("more shots on target than shots", [shots, on_target], excess, on_target)
    return rows
