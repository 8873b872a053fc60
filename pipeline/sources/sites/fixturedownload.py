"""fixturedownload.com: a season's results and fixtures, as a JSON feed or a web page."""

import re
from collections.abc import Sequence

from pitchcast.pipeline.config.sources import MatchesSettings
from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.matches.clubs import canonical_club, name_key
from pitchcast.pipeline.sources.sites.download import FIXTUREDOWNLOAD, Download, Entry
from pitchcast.pipeline.sources.sites.tables import table_download

_FIRST_YEAR = 2017
_SITE_SPELLINGS = {
    "Man United": "Man Utd",
    "Tottenham": "Spurs",
    "Sheffield United": "Sheffield Utd",
}


def first_year(settings: MatchesSettings, league: str) -> int | None:
    return _FIRST_YEAR if league in settings.fixturedownload_names else None


def downloads(settings: MatchesSettings, league: str, years: Sequence[int]) -> list[Download]:
    name = settings.fixturedownload_names[league]
    if settings.fixturedownload_club is not None:
        club = _club_address(settings.fixturedownload_club, settings)
        file, path = f"{{}}-{club}.html", f"/results/{name}-{{}}/{club}"
    elif settings.fixturedownload_format == "page":
        file, path = "{}.html", f"/results/{name}-{{}}"
    else:
        file, path = "{}.json", f"/feed/json/{name}-{{}}"
    return [
        table_download(
            Entry(FIXTUREDOWNLOAD, league, file.format(year)),
            settings.fixturedownload_url,
            path.format(year),
        )
        for year in years
    ]


def _club_address(typed: str, settings: MatchesSettings) -> str:
    club = canonical_club(typed, settings.aliases)
    words = re.findall("[a-z0-9]+", name_key(_SITE_SPELLINGS.get(club, club)))
    if not words:
        raise InputError(
            f"matches.fixturedownload_club is {typed!r}. Name a club, such as Arsenal."
        )
    return "-".join(words)[:60]
