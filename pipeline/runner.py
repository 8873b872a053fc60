"""Runs a config's stages and writes what they publish."""

import json
import logging
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from pitchcast.pipeline.config.loading import (
    LoadedConfig,
    Overrides,
    Paths,
    load_config,
)
from pitchcast.pipeline.errors import InputError, NothingToForecastError, SettingError
from pitchcast.pipeline.execution.cache import Cache, library_versions
from pitchcast.pipeline.execution.csv_text import to_csv
from pitchcast.pipeline.execution.output import FORMAT_VERSION, OutputFolder
from pitchcast.pipeline.execution.workers import Workers
from pitchcast.pipeline.matches.hindsight import as_known_on
from pitchcast.pipeline.matches.leagues import DEFAULT_LEAGUE, neighbours
from pitchcast.pipeline.report.content import Section
from pitchcast.pipeline.report.leagues import gather_leagues, tables_in, with_league
from pitchcast.pipeline.sources.selection import named_leagues
from pitchcast.pipeline.stages.chain import FIRST, LAST, check_chain, run_stages
from pitchcast.pipeline.stages.context import Run

if TYPE_CHECKING:
    from pitchcast.pipeline.training.stack import Stack

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Result:
    """What a run made."""

    folder: Path
    tables: dict[str, pd.DataFrame]
    """Every CSV file, by its name without folder or suffix."""
    stacks: dict[str, "Stack"]
    """The fitted stack of each league."""
    sections: list[Section]
    """The report."""
    record: dict[str, Any]
    """The content of `run.json`."""

    @property
    def stack(self) -> "Stack":
        """The fitted stack of a run over one league."""
        if len(self.stacks) != 1:
            raise InputError(f"This run fitted {len(self.stacks)} stacks. Use `stacks[league]`.")
        return next(iter(self.stacks.values()))


def run(
    config: str | PathLike,
    *,
    matches: Paths = (),
    out: str | PathLike | None = None,
    set: Overrides = (),
    as_of: date | str | None = None,
    offline: bool = False,
) -> Result:
    """Run a config file, or a shipped config by name. The options are those of `pitchcast run`.

    `set` maps dotted keys to values. Raises `PitchcastError` for anything that users can mend.
    """
    loaded = load_config(config, overrides=set, matches=matches, offline=offline)
    folder = OutputFolder(Path(out).expanduser() if out else Path("runs", loaded.name))
    stages = loaded.config.stages
    with started(loaded, as_of) as whole:
        prepare(whole)
        folder.check(["run.json", "report.html"])
        products: dict[str, Any] = {"matches": read_matches(whole)} if "matches" in stages else {}
        stacks = _run_leagues(whole, products.get("matches"))
        if "forecast" in whole.exports:
            products["forecast"] = whole.exports["forecast"]
        run_stages(whole, [name for name in LAST if name in stages], products)
    tables = tables_in(whole.sections)
    record = _record(whole)
    files = {
        **{f"{name}.csv": _csv(whole, frame) for name, frame in whole.exports.items()},
        **{f"tables/{name}.csv": _csv(whole, frame) for name, frame in tables.items()},
        **products.get("report", {}),
        "run.json": json.dumps(record, indent=2, default=str).encode(),
    }
    folder.replace(files)
    whole.cache.prune()
    return Result(folder.path, tables | whole.exports, stacks, whole.sections, record)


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


def prepare(run: Run) -> None:
    """Check the stages and the models, before anything is downloaded or trained."""
    check_chain(run.config.stages)
    if {"select", "tune", "stack", "coverage"}.intersection(run.config.stages):
        from pitchcast.pipeline.training.lineup import resolve_lineup

        run.lineup = resolve_lineup(run.config)


def read_matches(run: Run) -> pd.DataFrame:
    """The match table of all the run's leagues, as it was known on the run's date."""
    products: dict[str, Any] = {}
    run_stages(run, FIRST, products)
    table, leagues = products["matches"].table, products["matches"].leagues
    run.config, run.league = run.config.with_leagues(leagues), leagues[0]
    return as_known_on(table, run.today) if run.backdated else table


def country_of(matches: pd.DataFrame, league: str) -> pd.DataFrame:
    """A league's matches, with those of the divisions directly above and below it."""
    return matches[matches["league"].isin([league, *neighbours(league)])].reset_index(drop=True)


def parse_day(day: date | str, option: str) -> date:
    try:
        parsed = date.fromisoformat(str(day)[:10])
    except ValueError:
        parsed = date.min
    if not 1850 <= parsed.year <= 2200:
        raise InputError(f"{option}: found '{day}', but expected a date such as 2025-08-16.")
    return parsed


def _run_leagues(whole: Run, matches: pd.DataFrame | None) -> dict[str, "Stack"]:
    leagues = whole.config.leagues if matches is not None else [whole.league]
    # Several leagues keep the workers busy by themselves; one league shares them among its fits.
    workers = whole.workers if len(leagues) == 1 else Workers(whole.cache)
    jobs = [
        partial(
            _run_league,
            replace(
                whole, league=name, workers=workers, sections=[], exports={}, facts={}, seconds={}
            ),
            {} if matches is None else {"matches": country_of(matches, name)},
        )
        for name in leagues
    ]
    done = [jobs[0]()] if len(jobs) == 1 else whole.workers.map(jobs, "Leagues", cached=False)
    skipped = [each for each in done if isinstance(each, str)]
    finished = [each for each in done if not isinstance(each, str)]
    if not finished:
        raise InputError("\n".join(skipped))
    if skipped:
        logger.warning("Skipped: %s", "\n".join(skipped))
        whole.sections.append(Section("Leagues that were skipped", skipped, order=1))
    gather_leagues(whole, [part for part, _ in finished])
    return {part.league: stack for part, stack in finished if stack}


def _run_league(run: Run, products: dict[str, Any]) -> tuple[Run, "Stack | None"] | str:
    """The league's part of the run and its stack, or else why it has nothing to forecast."""
    stages = [name for name in run.config.stages if name not in FIRST + LAST]
    try:
        run_stages(run, stages, products)
    except NothingToForecastError as error:
        return str(error)
    return run, products["stack"].stack if "stack" in products else None


def _csv(run: Run, frame: pd.DataFrame) -> bytes:
    if "matches" in run.config.stages and len(run.config.leagues) == 1:
        frame = with_league(frame, run.league)
    return to_csv(frame)


def _record(run: Run) -> dict[str, Any]:
    return {
        "format": FORMAT_VERSION,
        "config": run.config.model_dump(mode="json", by_alias=True, fallback=repr),
        "versions": {"python": platform.python_version(), **library_versions()},
        "date": str(run.today),
        "backdated": run.backdated,
        "seeds": list(run.config.all_seeds),
        "device": "cpu",
        **run.facts,
        "stage_seconds": {name: round(seconds, 3) for name, seconds in run.seconds.items()},
    }
