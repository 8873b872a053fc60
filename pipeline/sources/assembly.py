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
from pitchcast.pipeline.execution.cache import digest
from pitchcast.pipeline.execution.progress import progress
from pitchcast.pipeline.matches import schema
from pitchcast.pipeline.matches.findings import Findings, Note
from pitchcast.pipeline.matches.joining import join_rows
from pitchcast.pipeline.matches.misreads import check_reading
from pitchcast.pipeline.matches.seasons import assign_seasons
from pitchcast.pipeline.matches.sides import align_sides
from pitchcast.pipeline.matches.spellings import check_schedule, respell, separate_womens_teams
from pitchcast.pipeline.matches.statistics import blank_impossible, pair, statistics_in
from pitchcast.pipeline.sources import limits
from pitchcast.pipeline.sources.document import Document
from pitchcast.pipeline.sources.headers import column_key
from pitchcast.pipeline.sources.layouts import KEPT, QUOTES, Layout
from pitchcast.pipeline.sources.reader import Sheet, read_sheets
from pitchcast.pipeline.sources.selection import name_leagues, related_rows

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
    findings: Findings | None = None,
) -> Reading:
    """The matches in `documents`.

    Given `leagues`, as a config lists them, only those and the leagues related to them are kept.
    `keep` names further columns of numbers to carry into the table. Pass `findings` to learn which
    of the files' columns were taken for what.
    """
    findings = findings or Findings()
    keep = [keep] if isinstance(keep, str) else keep
    sheets = _read_all(documents, settings, keep, findings)
    rows = respell(_stack(sheets, findings), settings.aliases, findings)
    _require_rows(rows, "The data hold no matches.", findings)
    rows = separate_womens_teams(name_leagues(rows, findings), findings)
    if leagues is not None:
        try:
            rows = related_rows(rows, leagues, findings)
        except InputError:
            findings.raise_problems()  # The league may be in a file that could not be read.
            raise
    _check_club_count(rows)
    # `today` may have been set back, and then later results are expected.
    rows = _without_future_scores(rows, max(today, date.today()), findings)
    rows["season"] = assign_seasons(rows, findings)
    if settings.seasons:
        rows = _in_seasons(rows, settings.seasons, findings)

    quotes = [columns for columns in QUOTES if columns[0] in rows]
    details = [name for name in rows if name in _DETAILS or name.startswith(KEPT)]
    rows = align_sides(blank_impossible(rows, findings), findings)
    matches = join_rows(rows, quotes, details, findings)
    del rows  # Of a million matches, each copy is 400 MB.
    matches = _without_overdue(matches, sheets, today, findings)
    check_reading(matches, findings)
    check_schedule(matches, findings)
    findings.raise_problems()
    return Reading(_in_schema(matches, quotes, keep), findings.notes)


def _without_future_scores(rows: pd.DataFrame, today: date, findings: Findings) -> pd.DataFrame:
    # It is already tomorrow in the east.
    later = rows["date"].to_numpy() > np.datetime64(today) + np.timedelta64(1, "D")
    early = later & schema.is_played(rows).to_numpy()
    if not early.any():
        return rows
    findings.note_rows("blanked", "scores dated in the future, now fixtures", rows[early])
    measured = (column for name in schema.STATISTICS for column in pair(name))
    after = rows.columns.intersection([*schema.GOALS, *schema.AFTERMATH, *measured])
    return rows.assign(**{name: rows[name].mask(early) for name in after})


def _without_overdue(
    matches: pd.DataFrame, sheets: Sequence[Sheet], today: date, findings: Findings
) -> pd.DataFrame:
    """Drop past matches that have no score, unless their file's goals were just not found."""
    played = schema.is_played(matches).to_numpy()
    overdue = ~played & (matches["date"].to_numpy() < np.datetime64(today))
    if not overdue.any():
        return matches
    for source, count in matches.loc[overdue, "source"].value_counts(sort=False).items():
        sheet = sheets[source]
        mostly = 2 * count > sheet.size
        if sheet.no_goals and mostly and (sheet.seems_scored or not played.any()):
            findings.refuse(sheet.no_goals)
    findings.note_rows("dropped", "past matches with no score", matches[overdue])
    return matches[~overdue]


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
        for document in sorted(documents, key=_fingerprint) if documents[1:] else documents:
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
        seen = {column_key(name) for sheet in sheets for name in (*sheet.header, "")}
        absent = [name for name in settings.columns.values() if column_key(name) not in seen]
        findings.note("warning", "names in matches.columns that no file has", absent)
    return sorted(sheets, key=lambda sheet: (sheet.layout, -len(sheet)))


def _fingerprint(document: Document) -> tuple[bytes, str, str]:
    return sha256(document.content).digest(), digest(document.cells), document.name


def _stack(sheets: Sequence[Sheet], findings: Findings) -> pd.DataFrame:
    """One frame of all the rows. The sheets give up their columns to it."""
    lengths = list(map(len, sheets))
    if not any(lengths):
        findings.raise_problems()
        dropped = "".join(f" Dropped: {n.reason}." for n in findings.notes if n.action == "dropped")
        raise InputError(f"{sheets[0].name} has a header but no matches.{dropped}")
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
    if rows["home_team"].nunique() + rows["away_team"].nunique() > limits.CLUBS.most:
        for league, clubs in rows[["home_team", "away_team"]].groupby(rows["league"]):
            count = pd.concat([clubs["home_team"], clubs["away_team"]]).nunique()
            limits.CLUBS.check(count, league)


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
    found = {name: column.array for name, column in matches.items()}
    known = {name for name, values in found.items() if not values.isna().all()} | {"neutral"}
    groups = [*map(pair, statistics_in(found)), *quotes, *([name] for name in _DETAILS)]
    names = [name for group in groups if not known.isdisjoint(group) for name in group]
    table = {name: found.get(name) for name in (*schema.KEYS, *schema.GOALS, *names)}
    for name in table.keys() & schema.FLAGS:
        table[name] = np.asarray(found.get(name, np.zeros(len(matches)))) == 1
    for name in table.keys() & schema.TEXTS:
        table[name] = pd.array(found[name], dtype="str")
    for name in keep:
        if name in (*schema.GOALS, *schema.AFTERMATH):
            raise InputError(f"'{name}' is not known before a match. Name only columns that are.")
        kept = {own: found[KEPT + own] for own in (name, *pair(name)) if KEPT + own in found}
        if not kept and table.keys().isdisjoint((name, *pair(name))):
            raise InputError(
                f"No file has a column '{name}', or a pair 'home_{name}' and 'away_{name}'. "
                "Add it, or take it out of features.known_before."
            )
        table |= kept
    order = ["date", "home_team", "away_team", "league", "season"]
    return pd.DataFrame(table).sort_values(order, ignore_index=True)
