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


class UnusableFileError(BadResponseError):
    """A file is damaged, or not the right one. The message goes on from its name: `is a ...`."""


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
    """The address of its terms of use. Empty if its data are in the public domain."""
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
"""The sites whose files are each a table of one league's matches, or a list of fixtures."""
INTERNATIONAL = Site("international", "martj42/international_results", "", Layout.OURS)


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

    @property
    def is_one_club(self) -> bool:
        """Whether it holds only one club's matches, as `2019-man-utd.html` does."""
        return self.file[4:5] == "-"

    def __str__(self) -> str:
        return "/".join(filter(None, [self.site.source, self.league, self.file]))


@dataclass(frozen=True)
class Summary:
    """How much a usable file holds, so that two copies can be compared."""

    results: int = 0
    last_result: str = ""
    """Its day, as YYYY-MM-DD."""
    values: int = 0
    """The cells that are filled in."""
    shortfall: str = ""
    """What it lacks to be a finished season, as a phrase that goes on from its name."""


@dataclass(frozen=True)
class Download:
    """How to get an entry, and how to check it."""

    entry: Entry
    address: str
    """Where it comes from, for messages."""
    fetch: Callable[["Client", Advance], bytes]
    """It advances the progress bar at most `steps` times."""
    summarise: Callable[[bytes], Summary]
    """Raises `UnusableFileError` for a file that must not be stored or used."""
    steps: int = 1
    may_not_exist: bool = False
    """Whether the site's word that it has no such file is enough to go on without it."""
    embedded: Callable[[], tuple[bytes, Summary]] | None = None
    """The copy that ships with pitchcast, if there is one."""
