"""From documents to the match table: read, respell, check, join."""

from collections.abc import Sequence
from contextlib import nullcontext
from datetime import date
from hashlib import sha256
from typing import NamedTuple

import numpy as np
import pandas as pd

from pitchcast.pipeline.config.base import SeasonSpan
from pitchcast.pipeline.config.sources import MatchesSettings
from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.execution.progress import progress
from pitchcast.pipeline.matches import schema
from pitchcast.pipeline.matches.findings import Findings, Note
from pitchcast.pipeline.matches.joining import join_rows
from pitchcast.pipeline.matches.seasons import assign_seasons
from pitchcast.pipeline.matches.spellings import check_schedule, respell
from pitchcast.pipeline.matches.statistics import blank_impossible, pair, statistics_in
from pitchcast.pipeline.sources import limits
from pitchcast.pipeline.sources.document import Document
from pitchcast.pipeline.sources.headers import column_key
from pitchcast.pipeline.sources.layouts import KEPT, OUTSIDE_FORECAST, Layout
from pitchcast.pipeline.sources.reader import Sheet, read_sheets
from pitchcast.pipeline.sources.selection import name_leagues, related_rows

_QUOTES = (
    schema.ODDS,
    schema.TOTALS_ODDS,
    schema.CLOSING_ODDS,
    schema.CLOSING_TOTALS_ODDS,
    OUTSIDE_FORECAST,
)
# These sites give the local match day. Scrapes often hold UTC, or a date that was later changed.
_DATE_RANKS = {Layout.FOOTBALL_DATA: 0, Layout.PREMIERLEAGUE: 1}
_FILES_WORTH_A_BAR = 100
_DETAILS = [*schema.CONTEXT, *schema.AFTERMATH]


class Reading(NamedTuple):
    """The match table, and all that was dropped, blanked, merged or converted to make it."""

    matches: pd.DataFrame
    notes: list[Note]


def assemble(
    documents: Sequence[Document],
    settings: MatchesSettings,
    *,
    today: date,
    leagues: Sequence[str] | None = None,
    keep: Sequence[str] = (),
) -> Reading:
    """The matches in `documents`.

    Given `leagues`, as a config lists them, only those and the leagues related to them are kept.
    `keep` names further columns of numbers to carry into the table.
    """
    findings = Findings()
    keep = [keep] if isinstance(keep, str) else keep
    rows = _stack(_read_all(documents, settings, keep, findings), findings)
    rows = name_leagues(respell(rows, settings.aliases, findings), findings)
    _require_rows(rows, "The data hold no matches.", findings)
    if leagues is not None:
        try:
            rows = related_rows(rows, leagues, findings)
        except InputError:
            findings.raise_problems()  # The league may be in a file that could not be read.
            raise
    _check_club_count(rows)
    rows["season"] = assign_seasons(rows, findings)
    if settings.seasons:
        rows = _in_seasons(rows, settings.seasons, findings)

    quotes = [columns for columns in _QUOTES if columns[0] in rows]
    details = [name for name in rows if name in _DETAILS or name.startswith(KEPT)]
    matches = join_rows(blank_impossible(rows, findings), quotes, details, findings)
    del rows  # Of a million matches, each copy is 400 MB.
    overdue = ~schema.is_played(matches) & (matches["date"] < pd.Timestamp(today))
    findings.note_rows("dropped", "past matches with no score", matches[overdue])
    matches = matches[~overdue]
    # `today` may have been set back, and then later results are expected.
    tomorrow = pd.Timestamp(max(today, date.today())) + pd.Timedelta(days=1)
    early = matches[schema.is_played(matches) & (matches["date"] > tomorrow)]
    findings.note_rows("warning", "results dated in the future; a fixture has no goals", early)
    check_schedule(matches, findings)
    findings.raise_problems()
    return Reading(_in_schema(matches, quotes, keep), findings.notes)


def _read_all(
    documents: Sequence[Document],
    settings: MatchesSettings,
    keep: Sequence[str],
    findings: Findings,
) -> list[Sheet]:
    """Sheets in order of precedence, which depends on their content alone."""
    sheets: list[Sheet] = []
    count = 0
    many = len(documents) >= _FILES_WORTH_A_BAR
    with (
        progress("Reading files", len(documents)) if many else nullcontext(lambda: None) as advance
    ):
        for document in sorted(documents, key=lambda one: (sha256(one.content).digest(), one.name)):
            try:
                read = read_sheets(document, settings, findings, keep)
            except InputError as error:
                findings.refuse(str(error))
            else:
                sheets += read
                count += sum(map(len, read))
                limits.ROWS.check(count, "All files together")
            advance()
    if settings.files:
        seen = {column_key(name) for sheet in sheets for name in sheet.header}
        absent = [name for name in settings.columns.values() if column_key(name) not in seen]
        findings.note("warning", "names in matches.columns that no file has", absent)
    return sorted(sheets, key=lambda sheet: (sheet.layout, -len(sheet)))


def _stack(sheets: Sequence[Sheet], findings: Findings) -> pd.DataFrame:
    """One frame of all the rows. The sheets give up their columns to it."""
    lengths = list(map(len, sheets))
    if not any(lengths):
        findings.raise_problems()
        raise InputError(f"{sheets[0].name} has a header but no matches.")
    names = {name: None for sheet in sheets for name in sheet.columns}
    names |= {column: None for name in statistics_in(names) for column in pair(name)}
    limits.TOTAL_VALUES.check(len(names) * sum(lengths), "All files together")
    gaps = [np.broadcast_to(np.nan, length) for length in lengths]
    columns = {
        name: np.concatenate(
            [sheet.columns.pop(name, gap) for sheet, gap in zip(sheets, gaps, strict=True)]
        )
        for name in names
    }
    columns["date"] = columns["date"].astype("datetime64[us]")
    columns["source"] = np.repeat(np.arange(len(sheets)), lengths)
    columns["file"] = pd.Categorical([sheet.name for sheet in sheets])[columns["source"]]
    ranks = [_DATE_RANKS.get(sheet.layout, len(_DATE_RANKS)) for sheet in sheets]
    columns["date_rank"] = np.repeat(ranks, lengths)
    return pd.DataFrame(columns, copy=False)


def _require_rows(rows: pd.DataFrame, explanation: str, findings: Findings) -> None:
    if rows.empty:
        findings.raise_problems()
        raise InputError(explanation)


def _check_club_count(rows: pd.DataFrame) -> None:
    limits.LEAGUES.check(rows["league"].nunique(), "All files together")
    for league, clubs in rows[["home_team", "away_team"]].groupby(rows["league"]):
        limits.CLUBS.check(pd.concat([clubs["home_team"], clubs["away_team"]]).nunique(), league)


def _in_seasons(rows: pd.DataFrame, seasons: str, findings: Findings) -> pd.DataFrame:
    span, found = SeasonSpan.parse(seasons), sorted(rows["season"].unique())
    outside = [season for season in found if season not in span]
    kept = rows[~rows["season"].isin(outside)]
    findings.note("dropped", f"rows outside {seasons}", outside, len(rows) - len(kept))
    _require_rows(
        kept,
        f"matches.seasons is {seasons}, but the data run from {found[0]} to {found[-1]}. "
        f"Try --set matches.seasons={found[0]}..{found[-1]}",
        findings,
    )
    return kept


def _in_schema(
    matches: pd.DataFrame, quotes: Sequence[Sequence[str]], keep: Sequence[str]
) -> pd.DataFrame:
    groups = [*map(pair, statistics_in(matches.columns)), *quotes, *([name] for name in _DETAILS)]
    known = set(matches.columns[matches.notna().any()]) | {"neutral"}
    columns = [column for group in groups if not known.isdisjoint(group) for column in group]
    matches = matches.assign(**{name: matches.get(name, 0) == 1 for name in schema.FLAGS})
    matches = matches.astype({name: "str" for name in schema.TEXTS if name in known})
    for name in keep:
        if name in (*schema.GOALS, *schema.AFTERMATH):
            raise InputError(f"'{name}' is not known before a match. Name only columns that are.")
        found = [own for own in (name, *pair(name)) if own in columns or KEPT + own in matches]
        if not found:
            raise InputError(
                f"No file has a column '{name}', or a pair 'home_{name}' and 'away_{name}'. "
                "Add it, or take it out of features.known_before."
            )
        matches = matches.assign(
            **{own: matches[KEPT + own] for own in found if own not in columns}
        )
        columns += [own for own in found if own not in columns]
    order = ["date", "home_team", "away_team", "league", "season"]
    return matches[[*schema.KEYS, *schema.GOALS, *columns]].sort_values(order, ignore_index=True)
