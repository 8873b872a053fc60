"""One file's content as typed rows, each of which remembers where it came from.

Columns here are plain arrays: a data frame for each of hundreds of files would cost more than
reading them does.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import compress

import numpy as np

from pitchcast.pipeline.config.sources import DateOrder, MatchesSettings
from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.execution.csv_text import unescape
from pitchcast.pipeline.matches.clubs import tidy_name
from pitchcast.pipeline.matches.findings import Findings, quoted
from pitchcast.pipeline.matches.leagues import LEAGUES, league_code, pyramid
from pitchcast.pipeline.matches.schema import GOALS
from pitchcast.pipeline.sources import limits
from pitchcast.pipeline.sources.dates import UnclearDatesError, parse_dates
from pitchcast.pipeline.sources.document import Document
from pitchcast.pipeline.sources.headers import column_key
from pitchcast.pipeline.sources.layouts import Columns, Layout, find_columns, is_known
from pitchcast.pipeline.sources.measurements import read_measurements
from pitchcast.pipeline.sources.numbers import BLANKS
from pitchcast.pipeline.sources.scores import BadScoreError, parse_goals, parse_score
from pitchcast.pipeline.sources.tabular import TextTable, parse_tables, split_at_headers

_UNDECIDED = frozenset(["tbc", "tbd", "tba", "to be announced", "to be confirmed"])
_NO_DATE = BLANKS | _UNDECIDED | {"postponed"}
_NO_CLUB = BLANKS | {"#ref!", "#value!", "#name?"}


@dataclass(frozen=True)
class Sheet:
    """The rows of one table. Clubs, league and season are still as the file writes them."""

    name: str
    header: list[str]
    layout: Layout
    columns: dict[str, np.ndarray]

    def __len__(self) -> int:
        return len(self.columns["row"])


def read_sheets(
    document: Document, settings: MatchesSettings, findings: Findings, keep: Sequence[str] = ()
) -> list[Sheet]:
    """The tables of matches in a document. Bad rows are left out, and become problems."""
    renamed = set(map(column_key, settings.columns.values()))

    def recognises(key: str) -> bool:
        return is_known(key) or key in renamed

    tables = [
        part
        for table in parse_tables(document.content, document.name, recognises)
        for part in split_at_headers(table, recognises)
    ]
    found = [(table, find_columns(table.header, settings.columns, keep)) for table in tables]
    if all(columns.missing() for _, columns in found):
        table, columns = min(found, key=lambda pair: len(pair[1].missing()))
        raise InputError(
            f"{table.name} has no column for {', '.join(columns.missing())}. Its header is "
            f"{', '.join(map(quoted, table.header[:15]))}. Rename the columns, or name them in the "
            f"config: matches: {{columns: {{{columns.missing()[0]}: YOUR NAME}}}}"
        )
    others = [table.name for table, columns in found if columns.missing()]
    findings.note("ignored", "sheets and tables with no matches", others)
    return [
        _TableReader(table, columns, findings).read(document, settings)
        for table, columns in found
        if not columns.missing()
    ]


class _TableReader:
    def __init__(self, table: TextTable, columns: Columns, findings: Findings) -> None:
        self.columns = columns
        self.findings = findings
        self.table = self._match_rows(table)
        self.usable = np.ones(len(self.table.rows), dtype=bool)
        self.places = columns.named
        places = columns.named | columns.extra
        if "score" in places:
            places |= dict.fromkeys(GOALS, places["score"])
        findings.headers[table.name] = {name: table.header[at] for name, at in places.items()}

    def read(self, document: Document, settings: MatchesSettings) -> Sheet:
        self._check_header()
        values = self._clubs() | self._goals()
        values |= read_measurements(self.table, self.columns, self.findings)
        layout = self.columns.layout if document.layout is None else document.layout
        # The sites always put the day first.
        order = settings.date_order or (None if layout is Layout.OURS else "day_first")
        values["date"] = self._dates(order, played=~np.isnan(values["home_goals"]))
        values["league"] = self._leagues(document.league)
        values["season"] = np.array(self._cells("season", document.season), dtype=object)
        for column in self.places.keys() & {"round", "group"}:
            values[column] = np.array([_name(c) or np.nan for c in self._cells(column)], object)
        if "neutral" in self.places:
            flags = [cell.casefold() in ("true", "1", "yes") for cell in self._cells("neutral")]
            values["neutral"] = np.array(flags, dtype=float)
        values["row"] = np.array(self.table.row_numbers, dtype=int)
        if layout is Layout.FOOTBALL_DATA and "home_goals" not in self.places:
            self._drop_mistyped_years(values["date"])
        usable = {name: column[self.usable] for name, column in values.items()}
        return Sheet(self.table.name, self.table.header, layout, usable)

    def _match_rows(self, table: TextTable) -> TextTable:
        """Without totals, footnotes, and play-offs whose clubs are not yet known."""
        keys = [self.columns.named[name] for name in ("date", "home_team", "away_team")]
        kept = [
            (bool(home and away) or (bool(home or away) and any(map(str.isdigit, day))))
            and _UNDECIDED.isdisjoint((home.casefold(), away.casefold()))
            for day, home, away in zip(*map(table.column, keys), strict=True)
        ]
        numbered = list(zip(table.row_numbers, table.rows, kept, strict=True))
        self.findings.note(
            "dropped",
            "rows that are not matches",
            (
                f"{table.name}, row {number}: {quoted(' '.join(filter(None, row)))}"
                for number, row, keep in numbered
                if not keep
            ),
        )
        return replace(
            table,
            rows=list(compress(table.rows, kept)),
            row_numbers=list(compress(table.row_numbers, kept)),
        )

    def _check_header(self) -> None:
        table, used = self.table, self.columns.used()
        first = {column_key(table.header[place]): place for place in self.places.values()}
        unused = {place: name for place, name in enumerate(table.header) if place not in used}
        for place, name in unused.items():
            twin = first.get(column_key(name))
            if twin is not None and table.column(twin) != table.column(place):
                self.findings.refuse(
                    f"{table.name} has two columns called {quoted(name)}. Rename or remove one."
                )
        if self.columns.layout is Layout.OURS:
            names = [f"{quoted(name)} in {table.name}" for name in unused.values() if name]
            self.findings.note("ignored", "columns that are not part of the match table", names)

    def _cells(self, column: str, default: str = "") -> list[str]:
        if column not in self.places:
            return [default] * len(self.table.rows)
        return self.table.column(self.places[column])

    def _reject(self, column: str, positions: Sequence[int], explanation: str) -> None:
        self.usable[list(positions)] = False
        self.findings.problem(explanation, self.table.cite(self.places[column], positions))

    def _clubs(self) -> dict[str, np.ndarray]:
        clubs = {}
        for column in ("home_team", "away_team"):
            cells = self._cells(column)
            limits.CLUBS_IN_A_FILE.check(len(set(cells)), self.table.name)
            names = list(map(_name, cells))
            self._reject(
                column,
                [at for at, name in enumerate(names) if not 0 < len(name) <= limits.NAME_LENGTH],
                f"A club needs a name of 1 to {limits.NAME_LENGTH} characters.",
            )
            clubs[column] = np.array(names, dtype=object)
        return clubs

    def _leagues(self, default: str) -> np.ndarray:
        countries = (
            [""] * len(self.usable)
            if self.columns.country is None
            else self.table.column(self.columns.country)
        )
        one_league_each = self.columns.layout is Layout.FOOTBALL_DATA
        written = list(zip(self._cells("league"), countries, strict=True))
        by_text = {
            (league, country): _league(_name(league), _name(country), one_league_each)
            for league, country in set(written)
        }
        codes = [by_text[text] for text in written]
        named = set(codes) - {""}
        fallback = named.pop() if len(named) == 1 else default
        return np.array([code[: limits.NAME_LENGTH] or fallback for code in codes], dtype=object)

    def _goals(self) -> dict[str, np.ndarray]:
        goals = np.full((len(self.usable), 2), np.nan)
        for column, parse, sides in (
            ("score", parse_score, slice(None)),
            ("home_goals", parse_goals, 0),
            ("away_goals", parse_goals, 1),
        ):
            for position, cell in enumerate(self._cells(column) if column in self.places else ()):
                try:
                    goals[position, sides] = parse(cell)
                except BadScoreError as error:
                    self._reject(column, [position], str(error))
        unknown = np.isnan(goals)
        for side, column in enumerate(GOALS):
            if halves := np.flatnonzero(
                self.usable & unknown[:, side] & ~unknown[:, 1 - side]
            ).tolist():
                self._reject(column, halves, "Only one side has goals. Fill in both, or neither.")
        return dict(zip(GOALS, goals.T, strict=True))

    def _dates(self, order: DateOrder | None, *, played: np.ndarray) -> np.ndarray:
        cells = [" ".join(cell.split()) for cell in self._cells("date")]
        try:
            dates = parse_dates(cells, order=order)
        except UnclearDatesError as error:
            [case] = self.table.cite(self.places["date"], [error.position])
            self.findings.refuse(f"{case} {error}")
            self.usable[:] = False
            return np.full(len(cells), "NaT", dtype="datetime64[D]")
        undated = np.flatnonzero(np.isnat(dates)).tolist()
        pending = [at for at in undated if cells[at].casefold() in _NO_DATE and not played[at]]
        self.usable[pending] = False
        cases = self.table.cite(self.places["date"], pending)
        self.findings.note("dropped", "fixtures with no date yet", cases)
        unreadable = sorted(set(undated) - set(pending))
        self._reject("date", unreadable, "This is not a date. Write dates as 2024-01-25.")
        return dates

    def _drop_mistyped_years(self, dates: np.ndarray) -> None:
        """A fixture list covers days. A wrong year would lend its prices to an older match."""
        if self.usable.any():
            days = dates.astype(float)
            astray = self.usable & (abs(days - np.median(days[self.usable])) > 360)
            self.usable[astray] = False
            cases = self.table.cite(self.places["date"], np.flatnonzero(astray))
            self.findings.note("dropped", "fixtures dated a year or more from the rest", cases)


def _league(league: str, country: str, one_league_each: bool) -> str:
    code, top = league_code(league), league_code(country)
    if not country or league in LEAGUES or code in pyramid(top):
        return code
    # In football-data's files of all seasons, the name of a country's league varies.
    if top in LEAGUES and (not league or (one_league_each and not LEAGUES[top].first_year)):
        return top
    # Ecuador's Serie A is not Italy's.
    return f"{country} {league}" if code in LEAGUES else code


@lru_cache(maxsize=65_536)
def _name(cell: str) -> str:
    name = tidy_name(unescape(cell))
    return "" if name.casefold() in _NO_CLUB else name
