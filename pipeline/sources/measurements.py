"""A table's statistics and prices. A bad value costs that value, never the match."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from pitchcast.pipeline.matches.findings import Findings, quoted
from pitchcast.pipeline.matches.schema import CONTEXT, GOALS, KEYS
from pitchcast.pipeline.sources.layouts import OUTSIDE_FORECAST, Columns
from pitchcast.pipeline.sources.numbers import parse_number, parse_numbers, thousands_mark
from pitchcast.pipeline.sources.tabular import TextTable

# Decimal prices imply chances that add up to about 1. American ones and percentages give far less.
_LEAST_IMPLIED = 0.5


def read_measurements(
    table: TextTable, columns: Columns, findings: Findings
) -> dict[str, np.ndarray]:
    values = _read_statistics(table, columns, findings) | _read_quotes(table, columns, findings)
    long = [at for at, row in enumerate(table.rows) if "".join(row[len(table.header) :]).strip()]
    # An unquoted 1,5 or 1,034 is two cells, and pushes a number off the end of its row.
    slipped = [at for at in long if _is_number("".join(table.rows[at][table.width :][:1]))]
    for column in values.values():
        column[slipped] = np.nan
    cases = {at: f"{table.name}, row {table.row_numbers[at]}" for at in long}
    findings.note("ignored", "cells beyond the last column", cases.values())
    if values:
        reason = "statistics and prices of rows with too many numbers, as from an unquoted comma"
        findings.note("blanked", reason, (cases[at] for at in slipped))
    return values


def _is_number(cell: str) -> bool:
    number = parse_number(cell)
    return number is not None and not np.isnan(number)


def _read_statistics(
    table: TextTable, columns: Columns, findings: Findings
) -> dict[str, np.ndarray]:
    places = {
        column: place
        for column, place in (columns.named | columns.extra).items()
        if column not in (*KEYS, *GOALS, *CONTEXT, "score")
    }
    thousands = thousands_mark(cell for row in table.rows if "," in "".join(row) for cell in row)
    parsed = {
        # Expected goals and possession never reach a thousand, so there 1,166 is a decimal.
        column: parse_numbers(
            table.column(place),
            thousands="" if re.fullmatch("(home|away)_(xg|possession)", column) else thousands,
        )
        for column, place in places.items()
    }
    wordy = {
        column.partition("_")[2]
        for column, (values, unreadable) in parsed.items()
        if column in columns.extra and len(unreadable) > np.isfinite(values).sum()
    }
    statistics = {}
    for column, (values, unreadable) in parsed.items():
        if column.partition("_")[2] in wordy:
            case = f"{quoted(table.header[places[column]])} in {table.name}"
            findings.note("ignored", "columns that do not hold numbers", [case])
        else:
            _note_unreadable(table, places[column], unreadable, findings)
            statistics[column] = values
            if column in columns.extra:  # Its scale is unknown, so say how 1,234 was read.
                large = np.flatnonzero(abs(values) >= 1000).tolist()
                marked = [at for at in large if thousands in table.rows[at][places[column]]]
                cases = table.cite(places[column], marked)
                findings.note("converted", f"numbers in which '{thousands}' marks thousands", cases)
    return statistics


def _read_quotes(table: TextTable, columns: Columns, findings: Findings) -> dict[str, np.ndarray]:
    """Each row's prices from the first bookmaker that gives all of them, and outside forecasts."""
    quotes: dict[str, np.ndarray] = {}
    for names, options in columns.quotes.items():
        chosen = np.full((len(table.rows), len(names)), np.nan)
        for places in options:
            wanted = np.isnan(chosen[:, 0])
            if not wanted.any():
                break
            parsed = [parse_numbers(table.column(place)) for place in places]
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
    if list(names) != OUTSIDE_FORECAST:
        prices = np.where(offered > 1, offered, np.nan)
        decimal = (1 / prices).sum(axis=1, keepdims=True) >= _LEAST_IMPLIED
        return np.where(decimal, prices, np.nan), "sets of prices with a gap, or not decimal odds"
    percentages = abs(offered.sum(axis=1, keepdims=True) - 100) <= 2
    chances = np.where(percentages, offered / 100, offered)
    valid = (chances >= 0) & (abs(chances.sum(axis=1, keepdims=True) - 1) <= 0.02)
    return np.where(valid, chances, np.nan), "probabilities that do not add up to 1"


def _note_unreadable(
    table: TextTable, place: int, positions: Iterable[int], findings: Findings
) -> None:
    listed = list(positions)
    findings.note("blanked", "values that are not numbers", table.cite(place, listed), len(listed))
