"""Finds two typed clubs in the data, and the competition in which they would meet."""

from dataclasses import dataclass, replace

import pandas as pd

from pitchcast.pipeline.config.sources import ALL_LEAGUES
from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.matches.clubs import clubs_in, find_club
from pitchcast.pipeline.matches.links import CUP_TIE, latest_league, linked_to, shared_league
from pitchcast.pipeline.runner.session import matches_for, with_matches
from pitchcast.pipeline.stages.context import Run


@dataclass(frozen=True)
class Meeting:
    run: Run
    """With the league whose stack answers."""
    matches: pd.DataFrame
    """What that stack learns from."""
    origin: str
    home: str
    away: str
    competition: str


def locate(run: Run, home: str, away: str) -> Meeting:
    """Look among the config's leagues first, and then in all that the data hold."""
    try:
        return _meeting(run, home, away)
    except InputError as first:
        if ALL_LEAGUES in run.config.leagues:
            raise
        try:
            return _meeting(replace(run, config=run.config.with_leagues([ALL_LEAGUES])), home, away)
        except _UnlinkedError:
            raise
        except InputError:
            raise first from first.__cause__


class _UnlinkedError(InputError):
    """Both sides were found, but no chain of matches joins them."""


def _meeting(run: Run, home: str, away: str) -> Meeting:
    run, table, read = with_matches(run)
    clubs, aliases = clubs_in(table), run.config.matches.aliases
    home, away = (find_club(name, clubs, aliases) for name in (home, away))
    if home == away:
        raise InputError(f"{home} cannot play itself. Name two different clubs.")
    found = read.by_stage["matches"].origin, home, away
    own = [latest_league(table, club) for club in (home, away)]
    if league := shared_league(own, run.config.leagues):
        return Meeting(replace(run, league=league), matches_for(table, league), *found, league)
    linked = linked_to(table, home)
    if away not in clubs_in(linked):
        places = [f" ({league})" if league else "" for league in own]
        raise _UnlinkedError(
            f"No match in the data links {home}{places[0]} to {away}{places[1]}, directly or "
            "through other teams, so they cannot be compared. Add cup matches between their "
            "leagues with --matches."
        )
    # The same stack answers whichever side is named first.
    league = min(filter(None, own), default=ALL_LEAGUES)
    return Meeting(replace(run, league=league), linked, *found, CUP_TIE)
