"""Which statistics a table has, and which of their values cannot be true."""

from collections.abc import Iterable

import numpy as np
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
    present = statistics_in(rows.columns)
    everything = [column for name in present for column in pair(name)]
    values = {column: rows[column].to_numpy(float) for column in everything}
    changed: dict[str, np.ndarray] = {}

    def blank(reason: str, columns: list[str], wrong: np.ndarray, shown: str) -> None:
        if not wrong.any():
            return
        cases = (
            f"{rows['home_team'].iat[at]} v {rows['away_team'].iat[at]}, "
            f"{rows['date'].iat[at]:%Y-%m-%d} "
            f"({findings.place(rows['file'].iat[at], rows['row'].iat[at], shown)}: "
            f"{values[shown][at]:g})"
            for at in np.flatnonzero(wrong)
        )
        findings.note("blanked", reason, cases, int(wrong.sum()))
        for column in columns:
            changed[column] = values[column] = np.where(wrong, np.nan, values[column])

    shares = pair("possession")
    if "possession" in present:
        fractions = abs(values[shares[0]] + values[shares[1]] - 1) <= 0.02
        if fractions.any():
            reason = "possession from a fraction to a percentage"
            findings.note_rows("converted", reason, rows[fractions])
            for column in shares:
                percent = np.where(fractions, (values[column] * 100).round(8), values[column])
                changed[column] = values[column] = percent

    ours = [name for name in present if name in MOST]
    for name in ours:
        # Both sides at once means that the cells have slipped, so the plausible ones are wrong too.
        home, away = pair(name)
        slipped = (values[home] > MOST[name]) & (values[away] > MOST[name])
        if name != "possession":
            blank("all statistics of rows whose cells have slipped", everything, slipped, home)
    for name in ours:
        for column in pair(name):
            wrong = (values[column] < 0) | (values[column] > MOST[name])
            if name not in _FRACTIONAL:
                wrong |= values[column] > np.floor(values[column])
            blank("impossible statistics", [column], wrong, column)

    if "possession" in present:
        unbalanced = abs(values[shares[0]] + values[shares[1]] - 100) > 2
        blank("possession that does not add up to 100", shares, unbalanced, shares[0])
    if {"shots", "shots_on_target"} <= set(present):
        for shots, on_target in zip(pair("shots"), pair("shots_on_target"), strict=True):
            excess = values[on_target] > values[shots]
            blank("more shots on target than shots", [shots, on_target], excess, on_target)
    return rows.assign(**changed) if changed else rows
