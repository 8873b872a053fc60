"""fixturedownload.com: a season's results and fixtures, as a JSON feed or a web page."""

import re
from collections.abc import Sequence
from dataclasses import replace

from pitchcast.pipeline.config.sources import MatchesSettings
from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.matches.clubs import canonical_club, name_key
from pitchcast.pipeline.sources.sites.competitions import ADDRESSES, TOURNAMENTS
from pitchcast.pipeline.sources.sites.download import FIXTUREDOWNLOAD, Download, Entry
from pitchcast.pipeline.sources.sites.tables import table_download

_FIRST_YEAR = 2017
_FIRST_YEARS = {"UECL": 2021} | {league: min(editions) for league, editions in TOURNAMENTS.items()}
_SITE_SPELLINGS = {
    "Man United": "Man Utd",
    "Tottenham": "Spurs",
    "Sheffield United": "Sheffield Utd",
}


def first_year(settings: MatchesSettings, league: str) -> int | None:
    known = league in ADDRESSES or league in settings.fixturedownload_names
    return _FIRST_YEARS.get(league, _FIRST_YEAR) if known else None


def downloads(settings: MatchesSettings, league: str, years: Sequence[int]) -> list[Download]:
    name = (ADDRESSES | settings.fixturedownload_names)[league]
    if settings.fixturedownload_club is not None:
        club = _club_address(settings.fixturedownload_club, league, settings)
        file, path = f"{{}}-{club}.html", f"/results/{name}-{{}}/{club}"
    elif settings.fixturedownload_format == "page":
        file, path = "{}.html", f"/results/{name}-{{}}"
    else:
        file, path = "{}.json", f"/feed/json/{name}-{{}}"
    found = [
        table_download(
            Entry(FIXTUREDOWNLOAD, league, file.format(year)),
            settings.fixturedownload_url,
            path.format(year),
        )
        for year in years
        if year in TOURNAMENTS.get(league, years)
    ]
    # How far back the site goes is known only for the Premier League.
    return [replace(download, may_not_exist=league != "E0") for download in found]


def _club_address(typed: str, league: str, settings: MatchesSettings) -> str:
    club = canonical_club(typed, settings.aliases)
    spelling = _SITE_SPELLINGS.get(club, club) if league == "E0" else typed
    words = re.findall("[a-z0-9]+", name_key(spelling))
    if not words:
        raise InputError(
            f"matches.fixturedownload_club is {typed!r}. Name a club, such as Arsenal."
        )
    return "-".join(words)[:60]
