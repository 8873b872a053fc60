"""A table's statistics and prices. A bad value costs that value, never the match."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from pitchcast.models.outcomes import PROBABILITIES
from pitchcast.pipeline.matches.findings import Findings, quoted
from pitchcast.pipeline.matches.schema import STATISTICS
from pitchcast.pipeline.sources.cells import Cells
from pitchcast.pipeline.sources.layouts import KEPT, Columns
from pitchcast.pipeline.sources.words import parse_flag

# Decimal prices imply chances that add up to a little over 1. American ones and percentages give
# far less, and net ones, which leave out the stake, more than 1.5.
_LEAST_IMPLIED, _MOST_IMPLIED = 0.5, 1.5
_MEASURED = {*STATISTICS, "nsxg"}


def read_measurements(table: Cells, columns: Columns, findings: Findings) -> dict[str, np.ndarray]:
    values = _read_statistics(table, columns, findings) | _read_quotes(table, columns, findings)

    def cases(rows: np.ndarray) -> list[str]:
        return [f"{table.name}, row {number}" for number in table.row_numbers[rows]]

    findings.note("ignored", "cells beyond the last column", cases(table.too_long))
    if values and table.slipped.any():
        for column in values.values():
            column[table.slipped] = np.nan
        reason = "statistics and prices of rows with too many numbers, as from an unquoted comma"
        findings.note("blanked", reason, cases(table.slipped))
    return values


def _read_statistics(table: Cells, columns: Columns, findings: Findings) -> dict[str, np.ndarray]:
    ours = {name: at for name, at in columns.named.items() if name.partition("_")[2] in _MEASURED}
    places, thousands = ours | columns.extra, table.thousands
    parsed = {
        # Expected goals and possession never reach a thousand, so there 1,166 is a decimal.
        column: table.numbers(
            place, "" if re.fullmatch("(home|away)_(xg|nsxg|possession)", column) else thousands
        )
        for column, place in places.items()
    }
    for column, (values, unreadable) in parsed.items():
        if column.startswith(KEPT) and len(unreadable):
            # A column such as `derby` may say yes or no.
            flags = np.array(
                [parse_flag(table.cell(places[column], at)) for at in unreadable], float
            )
            values[unreadable] = flags
            parsed[column] = values, np.asarray(unreadable)[np.isnan(flags)].tolist()
    wordy = {
        column.partition("_")[2]
        for column, (values, unreadable) in parsed.items()
        if column in columns.extra
        and not column.startswith(KEPT)
        and len(unreadable) > np.isfinite(values).sum()
    }
    statistics = {}
    for column, (values, unreadable) in parsed.items():
        if column.partition("_")[2] in wordy:
            heading = findings.headers[table.name].pop(column)
            findings.ignored[table.name].append(heading)
            case = f"{quoted(heading)} in {table.name}"
            findings.note("ignored", "columns that do not hold numbers", [case])
        else:
            _note_unreadable(table, places[column], unreadable, findings)
            statistics[column] = values
            # The scale of a user's own column is unknown, so say how 1,234 was read.
            if column in columns.extra and not isinstance(
                table.columns[places[column]], np.ndarray
            ):
                large = np.flatnonzero(abs(values) >= 1000).tolist()
                marked = [at for at in large if thousands in table.cell(places[column], at)]
                cases = table.cite(places[column], marked)
                findings.note("converted", f"numbers in which '{thousands}' marks thousands", cases)
    return statistics


def _read_quotes(table: Cells, columns: Columns, findings: Findings) -> dict[str, np.ndarray]:
    """Each row's prices from the first bookmaker that gives all of them, and outside forecasts."""
    quotes: dict[str, np.ndarray] = {}
    for names, options in columns.quotes.items():
        chosen = np.full((len(table), len(names)), np.nan)
        for places in options:
            wanted = np.isnan(chosen[:, 0])
            if not wanted.any():
                break
            parsed = [table.numbers(place) for place in places]
            for place, (_, unreadable) in zip(places, parsed, strict=True):
                _note_unreadable(table, place, (at for at in unreadable if wanted[at]), findings)
            offered = np.column_stack([values for values, _ in parsed])
            usable, fault = _usable(names, offered)
            valid = np.isfinite(usable).all(axis=1)
            broken = np.flatnonzero(wanted & ~valid & np.isfinite(offered).any(axis=1))
            findings.note("blanked", fault, table.cite(places[0], broken), len(broken))
            chosen[wanted & valid] = usable[wanted & valid]
        quotes |= dict(zip(names, chosen.T, strict=True))
    return quotes


def _usable(names: Sequence[str], offered: np.ndarray) -> tuple[np.ndarray, str]:
    """The values with NaN where they cannot be right, and what is wrong with those."""
    if list(names) != PROBABILITIES:
        prices = np.where(offered > 1, offered, np.nan)
        implied = (1 / prices).sum(axis=1, keepdims=True)
        decimal = (implied >= _LEAST_IMPLIED) & (implied <= _MOST_IMPLIED)
        return np.where(decimal, prices, np.nan), "sets of prices with a gap, or not decimal odds"
    percentages = abs(offered.sum(axis=1, keepdims=True) - 100) <= 2
    chances = np.where(percentages, offered / 100, offered)
    valid = (chances >= 0) & (abs(chances.sum(axis=1, keepdims=True) - 1) <= 0.02)
    return np.where(valid, chances, np.nan), "probabilities that do not add up to 1"


def _note_unreadable(
    table: Cells, place: int, positions: Iterable[int], findings: Findings
) -> None:
    listed = list(positions)
    findings.note("blanked", "values that are not numbers", table.cite(place, listed), len(listed))
