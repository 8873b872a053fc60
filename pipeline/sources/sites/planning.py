"""Which files a config needs from which sites."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from pitchcast.pipeline.config.base import SeasonSpan
from pitchcast.pipeline.config.sources import MatchesSettings
from pitchcast.pipeline.errors import InputError, suggestion
from pitchcast.pipeline.matches.leagues import LEAGUES, league_code, neighbours
from pitchcast.pipeline.sources.sites import fixturedownload, football_data, premierleague
from pitchcast.pipeline.sources.sites.competitions import ADDRESSES, TOURNAMENTS
from pitchcast.pipeline.sources.sites.download import Download

DEFAULT_SEASONS = 10

_MODULES = {
    "premierleague": premierleague,
    "fixturedownload": fixturedownload,
    "football-data": football_data,
}


@dataclass(frozen=True)
class Need:
    """A download, and whether the run must stop without it."""

    download: Download
    required: bool


def plan(settings: MatchesSettings, league: str, today: date) -> list[Need]:
    """What the config's sites have for a league: nothing, if none of them covers it."""
    needs = list(_seasons(settings, league, today, required=True))
    if needs and settings.neighbours:
        for division in neighbours(league):
            needs += _seasons(settings, division, today, required=False)
    for other in settings.related if needs else ():
        needs += _seasons(settings, league_code(other), today, required=False)
    if needs and settings.fixtures and league in LEAGUES and "football-data" in settings.source:
        needs.append(Need(football_data.fixtures_download(settings, league), required=False))
    return needs


def uncovered(settings: MatchesSettings, league: str) -> InputError:
    sources = " or ".join(settings.source)
    if league in ADDRESSES and league not in LEAGUES:
        years = TOURNAMENTS.get(league) or [f"{fixturedownload.first_year(settings, league)} on"]
        advice = f"--set matches.source=fixturedownload has it for {', '.join(map(str, years))}."
    elif league not in LEAGUES:
        nearest = suggestion(league, [*LEAGUES, *ADDRESSES])
        advice = f"{nearest} Any other league needs your own files, in --matches."
    else:
        advice = (
            f"--set matches.source=football-data has it from "
            f"{football_data.first_year(settings, league)} on, or give files with --matches."
        )
    when = f" in {settings.seasons}" if settings.seasons else ""
    return InputError(f"The source {sources} has no matches of league {league!r}{when}. {advice}")


def _seasons(
    settings: MatchesSettings, league: str, today: date, *, required: bool
) -> Iterator[Need]:
    running = today.year - (today.month < 7)
    span = SeasonSpan.parse(settings.seasons or f"{running - DEFAULT_SEASONS + 1}..")
    for source in dict.fromkeys(settings.source):
        site = _MODULES.get(source)
        if site is None or (earliest := site.first_year(settings, league)) is None:
            continue
        first = max(span.first or 0, earliest)
        # A tournament is drawn in the year before it is played.
        latest = today.year + 1 if league in TOURNAMENTS else today.year
        last = min(span.last or (latest if league in TOURNAMENTS else running), latest)
        years = range(first, max(first, last) + 1)
        if span.last and span.last < earliest:
            continue
        if site is fixturedownload and _is_on_football_data(settings, league):
            # Then it adds only the last season's fixtures, and a neighbour's are not needed.
            downloads = site.downloads(settings, league, years[-1:]) if required else []
            yield from (Need(download, required=False) for download in downloads)
            continue
        for download in site.downloads(settings, league, years):
            # A site may not have a season yet, which matters only if it was asked for by name.
            too_new = (download.entry.year or 0) >= max(running, first + 1) and not span.last
            yield Need(download, required and not too_new)


def _is_on_football_data(settings: MatchesSettings, league: str) -> bool:
    return "football-data" in settings.source and league in LEAGUES
