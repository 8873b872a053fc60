"""What a site module describes: the site, and each file to get from it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pitchcast.pipeline.errors import UnreachableError
from pitchcast.pipeline.execution.progress import Advance
from pitchcast.pipeline.sources.layouts import Layout

if TYPE_CHECKING:
    from pitchcast.pipeline.sources.sites.http import Client


class NoAnswerError(UnreachableError):
    """A site is down or silent, or the network is."""


class BadResponseError(UnreachableError):
    """A site answered with something other than what was asked for."""

    def __init__(self, message: str, *, missing: bool = False) -> None:
        super().__init__(message)
        self.missing = missing
        """Whether this is how the site says that it has no such file."""


class OldApiError(UnreachableError):
    """The seasons before `first_year` cannot be had, but later ones may be."""

    def __init__(self, message: str, first_year: int = 0) -> None:
        super().__init__(message)
        self.first_year = first_year


@dataclass(frozen=True)
class Site:
    """`source` names it in the config and in the store."""

    source: str
    name: str
    terms: str
    layout: Layout


PREMIERLEAGUE = Site(
    "premierleague",
    "premierleague.com",
    "https://www.premierleague.com/en/terms-and-conditions",
    Layout.PREMIERLEAGUE,
)
FIXTUREDOWNLOAD = Site(
    "fixturedownload",
    "fixturedownload.com",
    "https://fixturedownload.com/terms",
    Layout.FIXTUREDOWNLOAD,
)
FOOTBALL_DATA = Site(
    "football-data",
    "football-data.co.uk",
    "https://football-data.co.uk/data.php",
    Layout.FOOTBALL_DATA,
)
SITES = (PREMIERLEAGUE, FIXTUREDOWNLOAD, FOOTBALL_DATA)


@dataclass(frozen=True)
class Entry:
    """A file in the store. One whose name begins with a year holds the season that starts then."""

    site: Site
    league: str
    """Empty for a file of several leagues."""
    file: str

    @property
    def year(self) -> int | None:
        return int(self.file[:4]) if self.file[:4].isdecimal() else None

    def __str__(self) -> str:
        return "/".join(filter(None, [self.site.source, self.league, self.file]))


@dataclass(frozen=True)
class Download:
    """How to get an entry. `fetch` advances the progress bar at most `steps` times."""

    entry: Entry
    fetch: Callable[["Client", Advance], bytes]
    steps: int = 1
