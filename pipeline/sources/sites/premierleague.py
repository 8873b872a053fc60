"""premierleague.com: results, fixtures and both sides' statistics, from its JSON APIs.

A season takes a request for each match. Each answer is stored as it arrives, so an interrupted
download resumes, and the season's table is written once all are there.
"""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from pitchcast.pipeline.config.sources import MatchesSettings
from pitchcast.pipeline.errors import UnreachableError
from pitchcast.pipeline.execution.progress import Advance
from pitchcast.pipeline.matches.schema import GOALS, STATISTICS
from pitchcast.pipeline.matches.seasons import season_name
from pitchcast.pipeline.matches.statistics import pair
from pitchcast.pipeline.sources.sites import premierleague_responses as responses
from pitchcast.pipeline.sources.sites import store
from pitchcast.pipeline.sources.sites.checks import summarise
from pitchcast.pipeline.sources.sites.download import (
    PREMIERLEAGUE,
    BadResponseError,
    Download,
    Entry,
    OldApiError,
)
from pitchcast.pipeline.sources.sites.premierleague_responses import Match, Statistics

if TYPE_CHECKING:
    from pitchcast.pipeline.sources.sites.http import Client

_LEAGUE = "E0"
_FIRST_YEAR = 2006
_FIRST_YEAR_OF_CURRENT_API = 2008
_MATCHES_A_SEASON = 380
_PAGE_SIZE = 100
_MOST_PAGES = 100
# Both APIs have at times refused requests without this.
_HEADERS = {"Origin": "https://www.premierleague.com"}

_Get = Callable[..., bytes]


@dataclass(frozen=True)
class _Api:
    name: str
    list_matches: Callable[[_Get, int], list[Match]]
    statistics_path: str
    parse_statistics: Callable[[bytes], Statistics]

    def folder(self, year: int) -> Path:
        return store.path_of(Entry(PREMIERLEAGUE, _LEAGUE, f"{year}-{self.name}-api"))


def first_year(settings: MatchesSettings, league: str) -> int | None:
    return _FIRST_YEAR if league == _LEAGUE else None


def downloads(settings: MatchesSettings, league: str, years: Sequence[int]) -> list[Download]:
    entries = {year: Entry(PREMIERLEAGUE, league, f"{year}.csv") for year in years}
    return [
        Download(
            entry,
            f"premierleague.com's {season_name(year)}",
            partial(_fetch_season, settings, year),
            partial(summarise, entry),
            steps=max(_MATCHES_A_SEASON - _stored_answers(year), 1),
        )
        for year, entry in entries.items()
    ]


def lineups_on(
    day: date, settings: MatchesSettings, client: "Client"
) -> Iterator[tuple[Match, bytes]]:
    """Each match of `day`, with the site's answer about its line-ups."""
    get = partial(client.get, settings.premierleague_url, headers=_HEADERS)
    for match in _list_matches(get, day.year - (day.month < 7)):
        if match.day == day:
            yield match, get(f"/v3/matches/{match.id}/lineups")


def _stored_answers(year: int) -> int:
    return max(len(list(api.folder(year).glob("*.json"))) for api in (_CURRENT, _OLD))


def _fetch_season(
    settings: MatchesSettings, year: int, client: "Client", advance: Advance
) -> bytes:
    if year >= _FIRST_YEAR_OF_CURRENT_API:
        get = partial(client.get, settings.premierleague_url, headers=_HEADERS)
        matches = _CURRENT.list_matches(get, year)
        statistics = partial(_statistics, _CURRENT, get, year, advance)
        # Whether this API has statistics for its earliest seasons is uncertain.
        if not store.is_over(year, datetime.now(UTC)) or any(map(statistics, matches[:5])):
            return _season_table(year, matches, statistics)
    get = partial(client.get, settings.premierleague_old_url, headers=_HEADERS)
    try:
        statistics = partial(_statistics, _OLD, get, year, advance)
        return _season_table(year, _OLD.list_matches(get, year), statistics)
    except UnreachableError as error:
        raise OldApiError(
            f"{season_name(year)} needs premierleague.com's old API, which may have been closed: "
            f"{error}",
            max(year + 1, _FIRST_YEAR_OF_CURRENT_API),
        ) from error


def _season_table(
    year: int, matches: Sequence[Match], statistics: Callable[[Match], Statistics]
) -> bytes:
    if not matches:
        raise BadResponseError(
            f"premierleague.com lists no matches for {season_name(year)}.", missing=True
        )
    text = io.StringIO()
    measured = [column for name in STATISTICS for column in pair(name)]
    writer = csv.writer(text)
    writer.writerow(["date", "home_team", "away_team", *GOALS, *measured])
    # A match that is moved while the pages are read appears on two. The later copy is the newer.
    for match in {match.id: match for match in matches}.values():
        values = map(statistics(match).get, measured)
        writer.writerow(
            [match.day, match.home_team, match.away_team, *(match.goals or ("", "")), *values]
        )
    return text.getvalue().encode()


def _statistics(api: _Api, get: _Get, year: int, advance: Advance, match: Match) -> Statistics:
    if match.goals is None:
        return {}
    path = api.folder(year) / f"{match.id}.json"
    with suppress(OSError, BadResponseError):
        return api.parse_statistics(path.read_bytes())
    try:
        body = get(api.statistics_path.format(match.id))
    except BadResponseError as error:
        if error.missing:
            return {}
        raise
    statistics = api.parse_statistics(body)
    if statistics:  # If not, they may be there at the next refresh.
        # An answer that a power cut damages is simply fetched again.
        store.write(path, body, durable=False)
    advance()
    return statistics


def _list_matches(get: _Get, year: int) -> list[Match]:
    matches: list[Match] = []
    query: dict[str, str | int] = {"competition": 8, "season": year, "_limit": _PAGE_SIZE}
    for _ in range(_MOST_PAGES):
        page, cursor = responses.parse_matches(get("/v2/matches", query))
        matches += page
        if not cursor:
            return matches
        query["_next"] = cursor
    raise _endless(year)


def _list_old_matches(get: _Get, year: int) -> list[Match]:
    listing = get("/competitions/1/compseasons", {"page": 0, "pageSize": _PAGE_SIZE})
    season = responses.parse_old_seasons(listing).get(year)
    if season is None:
        return []
    matches: list[Match] = []
    query = {"comps": 1, "compSeasons": season, "pageSize": _PAGE_SIZE, "sort": "asc"}
    for number in range(_MOST_PAGES):
        page, pages = responses.parse_old_matches(get("/fixtures", query | {"page": number}))
        matches += page
        if number + 1 >= pages:
            return matches
    raise _endless(year)


def _endless(year: int) -> BadResponseError:
    return BadResponseError(
        f"premierleague.com's list for {season_name(year)} has more than {_MOST_PAGES} pages."
    )


_CURRENT = _Api("current", _list_matches, "/v3/matches/{}/stats", responses.parse_statistics)
_OLD = _Api("old", _list_old_matches, "/stats/match/{}", responses.parse_old_statistics)
