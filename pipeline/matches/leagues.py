"""The leagues we know by name, under football-data.co.uk's codes. Any other code also works."""

import csv
import re
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from importlib import resources

from pitchcast.models.divisions import division_tier
from pitchcast.pipeline.matches.clubs import name_key


@dataclass(frozen=True)
class League:
    country: str
    name: str
    first_year: int | None = None
    """When football-data's season files begin. None where it has one file for all seasons."""
    calendar_year: bool = False
    repeats: bool = False
    """Whether a club may host another more than once in a season."""
    spans_from: int | None = None
    """The year from whose July a league of calendar years plays from summer to spring."""


# Within a country, the top division comes first.
LEAGUES = {
    "E0": League("England", "Premier League", 1993),
    "E1": League("England", "Championship", 1993),
    "E2": League("England", "League One", 1993),
    "E3": League("England", "League Two", 1993),
    "EC": League("England", "National League", 2005),
    "SC0": League("Scotland", "Scottish Premiership", 1994, repeats=True),
    "SC1": League("Scotland", "Scottish Championship", 1994, repeats=True),
    "SC2": League("Scotland", "Scottish League One", 1997, repeats=True),
    "SC3": League("Scotland", "Scottish League Two", 1997, repeats=True),
    "D1": League("Germany", "Bundesliga", 1993),
    "D2": League("Germany", "2. Bundesliga", 1993),
    "I1": League("Italy", "Serie A", 1993),
    "I2": League("Italy", "Serie B", 1997),
    "SP1": League("Spain", "La Liga", 1993),
    "SP2": League("Spain", "Segunda División", 1996),
    "F1": League("France", "Ligue 1", 1993),
    "F2": League("France", "Ligue 2", 1996),
    "N1": League("Netherlands", "Eredivisie", 1993),
    "B1": League("Belgium", "Belgian Pro League", 1995, repeats=True),
    "P1": League("Portugal", "Primeira Liga", 1994),
    "T1": League("Turkey", "Süper Lig", 1994),
    "G1": League("Greece", "Greek Super League", 1994, repeats=True),
    "ARG": League("Argentina", "Liga Profesional", calendar_year=True, repeats=True),
    "AUT": League("Austria", "Austrian Bundesliga", repeats=True),
    "BRA": League("Brazil", "Brazilian Série A", calendar_year=True),
    "CHN": League("China", "Chinese Super League", calendar_year=True, repeats=True),
    "DNK": League("Denmark", "Danish Superliga", repeats=True),
    "FIN": League("Finland", "Veikkausliiga", calendar_year=True, repeats=True),
    "IRL": League("Ireland", "League of Ireland", calendar_year=True, repeats=True),
    "JPN": League("Japan", "J1 League", calendar_year=True, repeats=True, spans_from=2026),
    "MEX": League("Mexico", "Liga MX", repeats=True),
    "NOR": League("Norway", "Eliteserien", calendar_year=True),
    "POL": League("Poland", "Ekstraklasa", repeats=True),
    "ROU": League("Romania", "Romanian SuperLiga", repeats=True),
    "RUS": League("Russia", "Russian Premier League"),
    "SWE": League("Sweden", "Allsvenskan", calendar_year=True),
    "SWZ": League("Switzerland", "Swiss Super League", repeats=True),
    "USA": League("USA", "Major League Soccer", calendar_year=True, repeats=True),
}
DEFAULT_LEAGUE = "E0"
UNNAMED = "Unnamed"
"""The league of a file that names none, and whose clubs belong to no league that we know."""

CUPS = {
    "UCL": League("", "UEFA Champions League", repeats=True),
    "UEL": League("", "UEFA Europa League", repeats=True),
    "UECL": League("", "UEFA Conference League", repeats=True),
}

_EDITION = re.compile(r"(.+?)[ _-]+\(?((?:19|20)\d\d(?:[-/\u2013](?:\d\d|\d{4}))?)\)?")
# The K League's name begins with that of the year's sponsor.
_SPONSORED = re.compile(r".*(K리그) ?([12])")
_WOMEN = re.compile(
    r"women|ladies|frauen|f[eé]m[ei]nin|femminile|\bn?wsl\b|여자|女子", re.IGNORECASE
)
_FRIENDLY = re.compile(r"friendl|amistos|freundschaft|testspiel|친선|親善", re.IGNORECASE)


def describe(league: str) -> League:
    """What is known of a league, which for an unknown code is only that code."""
    return LEAGUES.get(league) or CUPS.get(league) or League(country="", name=league)


def league_code(text: str) -> str:
    """The code for `e0`, `Premier League` or `Japan`. Any other text is its own code."""
    return _codes().get(_squeezed(text), text)


def split_edition(text: str) -> tuple[str, str]:
    """A competition's name, and the season that it ends in, if any, as in `Serie A 2024/25`."""
    name, season = parts.groups() if (parts := _EDITION.fullmatch(text)) else (text, "")
    return "".join(parts.groups()) if (parts := _SPONSORED.fullmatch(name)) else name, season


def is_womens(league: str) -> bool:
    return bool(_WOMEN.search(league))


def is_friendly(league: str) -> bool:
    return bool(_FRIENDLY.search(league))


def _squeezed(name: str) -> str:
    return re.sub(r"[\W_]", "", name_key(name))


@cache
def _codes() -> dict[str, str]:
    text = resources.files(__package__).joinpath("league_names.csv").read_text(encoding="utf-8")
    others = dict(csv.reader(text.splitlines()[1:]))
    codes = {league.country: code for code, league in reversed(LEAGUES.items())}
    for code, league in (LEAGUES | CUPS).items():
        names = [league.name, *others.get(code, league.name).split("|")]
        codes |= dict.fromkeys([code, *names, *(f"{league.country} {n}" for n in names)], code)
    return {_squeezed(name): code for name, code in codes.items()}


def league_slug(league: str) -> str:
    """A league's name as part of a file name or an address. Different names stay different."""
    if re.fullmatch("[A-Z0-9]{1,40}", league):
        return league
    words = "-".join(re.findall("[a-z0-9]+", name_key(league)))[:40]
    return f"{words or 'league'}-{sha256(league.encode()).hexdigest()[:6]}"


def pyramid(league: str) -> list[str]:
    """The divisions of the league's country, top first."""
    country = describe(league).country
    divisions = [code for code, other in LEAGUES.items() if other.country == country]
    return sorted(divisions, key=division_tier) or [league]


def neighbours(league: str) -> list[str]:
    """The divisions directly above and below."""
    divisions = pyramid(league)
    level = divisions.index(league)
    return [code for place, code in enumerate(divisions) if abs(place - level) == 1]
