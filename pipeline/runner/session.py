"""What every way of running a config starts with: its services, its models and its matches."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from typing import Any

import pandas as pd

from pitchcast.pipeline.config.loading import LoadedConfig
from pitchcast.pipeline.config.schema import Config
from pitchcast.pipeline.config.sources import ALL_LEAGUES
from pitchcast.pipeline.errors import InputError, SettingError
from pitchcast.pipeline.execution.cache import Cache
from pitchcast.pipeline.execution.workers import Workers
from pitchcast.pipeline.matches.clubs import clubs_in, find_club
from pitchcast.pipeline.matches.hindsight import as_known_on
from pitchcast.pipeline.matches.leagues import DEFAULT_LEAGUE, describe, neighbours
from pitchcast.pipeline.sources.selection import named_leagues
from pitchcast.pipeline.stages.chain import Products, check_chain, run_stages
from pitchcast.pipeline.stages.context import Run

_NEEDING_MEMBERS = ("select", "tune", "stack", "coverage")
_ONE_LEAGUE_AT_A_TIME = ("schedule", "coverage", "goals", "strengths")


@contextmanager
def started(loaded: LoadedConfig, as_of: date | str | None) -> Iterator[Run]:
    """A run with its cache and workers, in which bad settings are traced to their file."""
    config = loaded.config
    cache = Cache(enabled=config.cache)
    today = parse_day(as_of, "--as-of") if as_of else date.today()
    try:
        with Workers(cache, count=config.workers, cluster=config.cluster) as workers:
            league = (named_leagues(config.leagues) or [DEFAULT_LEAGUE])[0]
            yield Run(config, league, today, cache, workers, backdated=bool(as_of))
    except SettingError as error:
        raise loaded.located(error) from error.__cause__


def prepared(run: Run) -> Run:
    """The run with its models. They and the stages are checked before any download or fit."""
    stages = run.config.stages
    check_chain(stages)
    needs_members = any(name in stages for name in _NEEDING_MEMBERS)
    if not needs_members and "features" not in stages:
        return run
    from pitchcast.pipeline.tuning.lineup import resolve_lineup

    return replace(run, resolved=resolve_lineup(run.config, needs_members=needs_members))


def with_matches(run: Run) -> tuple[Run, pd.DataFrame, Products]:
    """The run with its leagues settled, and the match table as it was known on the run's date."""
    config, products = run.config, run_stages(run, ["matches"], {})
    table, leagues = products.by_stage["matches"].table, products.by_stage["matches"].leagues
    together = not any(name in config.stages for name in _ONE_LEAGUE_AT_A_TIME)
    if config.season.competition or (
        ALL_LEAGUES in config.leagues and len(leagues) > 1 and together
    ):
        leagues = [ALL_LEAGUES]
    config = _with_clubs_as_in_data(config, table)
    if run.backdated:
        table = as_known_on(table, run.today, config.features.known_before)
    return replace(run, config=config.with_leagues(leagues), league=leagues[0]), table, products


def _with_clubs_as_in_data(config: Config, table: pd.DataFrame) -> Config:
    adjustments, aliases = [], config.matches.aliases
    for each in config.adjustments:
        team = find_club(each.team, clubs_in(table), aliases, key="adjustments")
        adjustments.append(each.model_copy(update={"team": team}))
    is_same = adjustments == config.adjustments
    return config if is_same else config.model_copy(update={"adjustments": adjustments})


def with_players(run: Run, table: pd.DataFrame) -> tuple[pd.DataFrame, Products]:
    """The match table with its team news, if the config uses any, and the `players` product."""
    if run.config.news_level == "none" or "features" not in run.config.stages:
        return table, Products()
    products = run_stages(run, ["players"], {"matches": table})
    news = products.by_stage["players"]
    return news.joined, Products({"players": news}, products.seconds)


def matches_for(table: pd.DataFrame, league: str) -> pd.DataFrame:
    """What a league's stack learns from.

    For a country's division, that is its own matches and its neighbours'. A cup, or a league that
    we do not know, may be linked to any of the others, so it gets them all.
    """
    if not describe(league).country:
        return table
    return table[table["league"].isin([league, *neighbours(league)])].reset_index(drop=True)


def fitting_stages(config: Config) -> list[str]:
    return ["features", "split", *(["tune"] if "tune" in config.stages else []), "stack"]


def fitted(run: Run, matches: pd.DataFrame) -> dict[str, Any]:
    """The products of the config's stages from `features` to `stack`."""
    return dict(run_stages(run, fitting_stages(run.config), {"matches": matches}).by_stage)


def parse_day(day: date | str, option: str) -> date:
    try:
        parsed = date.fromisoformat(str(day)[:10])
    except ValueError:
        parsed = date.min
    if not 1850 <= parsed.year <= 2200:
        raise InputError(f"{option}: found '{day}', but expected a date such as 2025-08-16.")
    return parsed
