"""Fixtures may call their columns whatever a file may, such as `HomeTeam` and `B365H`."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pitchcast.pipeline.config.sources import DateOrder
from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.matches.findings import Findings
from pitchcast.pipeline.sources.cells import Cells
from pitchcast.pipeline.sources.dates import UnclearDatesError, parse_dates
from pitchcast.pipeline.sources.layouts import KEPT, Layout, find_columns
from pitchcast.pipeline.sources.match_rows import MatchRows
from pitchcast.pipeline.sources.measurements import read_measurements
from pitchcast.pipeline.sources.names import read_context, read_leagues


def with_our_columns(fixtures: pd.DataFrame, known_before: Sequence[str]) -> pd.DataFrame:
    """The same rows, with the match table's name for each column that they call otherwise."""
    fixtures = _with_index_as_columns(fixtures)
    cells = Cells.of_frame(fixtures, "the fixtures")
    rows = MatchRows(cells, find_columns(cells, {}, known_before), Findings())
    if "venue" in rows:
        raise InputError("Fixtures need a row for each match, not one for each team.")
    found = read_context(rows) | read_measurements(rows.cells, rows.columns, rows.findings)
    rows.findings.raise_problems()
    for name in rows.columns.named.keys() & {"season", "date", "home_team", "away_team"}:
        found[name] = np.array([cell or None for cell in rows.text(name)])
    if "league" in rows or "country" in rows:
        found["league"] = read_leagues(rows, "")[0]
    if "date" in rows and rows.columns.layout is not Layout.OURS:
        # The sites always put the day first.
        found["date"] = fixture_days(rows.text("date"), "day_first")
        fixtures = fixtures.drop(columns="date", errors="ignore")
    ours = {name.removeprefix(KEPT): values for name, values in found.items()}
    added = pd.DataFrame({name: ours[name] for name in ours if name not in fixtures})
    return pd.concat([fixtures, added], axis="columns")


def fixture_days(written: Sequence[str], order: DateOrder | None = None) -> np.ndarray:
    """The day of each fixture as it was written, whatever its time zone."""
    advice = "A fixture's date must look like 2025-08-16"
    try:
        days = parse_dates(written, order=order)
    except UnclearDatesError as error:
        unclear = written[error.position]
        raise InputError(f"{advice}: '{unclear}' can be read in more than one way.") from error
    if (unread := np.isnat(days)).any():
        raise InputError(f"{advice}, not '{written[unread.argmax()]}'.")
    return days


def _with_index_as_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """A named index, such as the date, counts as it does in a frame of matches."""
    named = [name for name in frame.index.names if name and name not in frame]
    levels = pd.DataFrame({name: frame.index.get_level_values(name) for name in named})
    return pd.concat([frame.reset_index(drop=True), levels], axis="columns")
