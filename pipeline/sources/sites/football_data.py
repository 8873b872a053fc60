"""football-data.co.uk: results, shots and odds of many leagues, as CSV files."""

from collections.abc import Sequence

from pitchcast.pipeline.config.sources import MatchesSettings
from pitchcast.pipeline.matches.leagues import LEAGUES
from pitchcast.pipeline.sources.sites.download import FOOTBALL_DATA, Download, Entry
from pitchcast.pipeline.sources.sites.tables import table_download

_ALL_SEASONS_SINCE = 2012


def first_year(settings: MatchesSettings, league: str) -> int | None:
    return LEAGUES[league].first_year or _ALL_SEASONS_SINCE if league in LEAGUES else None


def downloads(settings: MatchesSettings, league: str, years: Sequence[int]) -> list[Download]:
    if LEAGUES[league].first_year:
        paths = {
            f"{year}.csv": f"/mmz4281/{year % 100:02}{(year + 1) % 100:02}/{league}.csv"
            for year in years
        }
    else:
        paths = {"all.csv": f"/new/{league}.csv"}
    return [
        table_download(Entry(FOOTBALL_DATA, league, file), settings.football_data_url, path)
        for file, path in paths.items()
    ]


def fixtures_download(settings: MatchesSettings, league: str) -> Download:
    """The next few days' fixtures, in a file that the league shares with others."""
    file = "fixtures.csv" if LEAGUES[league].first_year else "new_league_fixtures.csv"
    return table_download(Entry(FOOTBALL_DATA, "", file), settings.football_data_url, f"/{file}")
