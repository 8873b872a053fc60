"""Runs a config's stages for each league, builds the report from their products, and writes it."""

import json
import logging
import platform
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from pitchcast.pipeline.config.loading import ConfigSource, Overrides, Paths, load_config
from pitchcast.pipeline.config.sources import ALL_LEAGUES
from pitchcast.pipeline.errors import InputError, NothingToForecastError
from pitchcast.pipeline.execution.cache import library_versions
from pitchcast.pipeline.execution.csv_text import to_csv
from pitchcast.pipeline.execution.output import FORMAT_VERSION, OutputFolder
from pitchcast.pipeline.execution.workers import Workers
from pitchcast.pipeline.report.content import Content, Section
from pitchcast.pipeline.report.leagues import gather_leagues, tables_in, with_league
from pitchcast.pipeline.runner.result import Result
from pitchcast.pipeline.runner.session import (
    matches_for,
    prepared,
    started,
    with_matches,
    with_players,
)
from pitchcast.pipeline.stages.chain import FIRST, LAST, Products, describe_stages, run_stages
from pitchcast.pipeline.stages.context import Run

if TYPE_CHECKING:
    from pitchcast.pipeline.stacking.stack import Stack

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _LeagueOutput:
    content: Content
    seconds: Mapping[str, float]
    stack: "Stack | None"


def run(
    config: ConfigSource,
    *,
    matches: Paths = (),
    out: str | PathLike | None = None,
    set: Overrides = (),
    as_of: date | str | None = None,
    offline: bool = False,
) -> Result:
    """Run a config's stages, and write their output.

    Args:
        config: A YAML file, a shipped config's name, or a dict with the same keys.
        matches: Files, folders, patterns or DataFrames to use in place of the config's source.
        out: The output folder; by default `runs/<config name>`.
        set: Overrides, from dotted keys to values.
        as_of: Use only what was known on that morning.
        offline: Use only what is already downloaded.

    Raises:
        PitchcastError: For anything that users can mend.
    """
    loaded = load_config(config, overrides=set, matches=matches, offline=offline)
    folder = OutputFolder(Path(out).expanduser() if out else Path("runs", loaded.name))
    stages, content, table = loaded.config.stages, Content(), None
    seconds: Counter[str] = Counter()
    players = Products()
    with started(loaded, as_of) as whole:
        whole = prepared(whole)
        folder.check(["run.json", "report.html"])
        if "matches" in stages:
            whole, table, read = with_matches(whole)
            table, players = with_players(whole, table)
            for products in (read, players):
                content += describe_stages(whole.info, list(products.by_stage), products)
                seconds.update(products.seconds)
        outputs, skipped = _run_leagues(whole, table, players.by_stage)
        by_league = {league: each.content for league, each in outputs.items()}
        content += skipped + gather_leagues(by_league, several=len(_leagues(whole, table)) > 1)
        files: dict[str, bytes] = {}
        for name in (name for name in LAST if name in stages):
            given = {"matches": table, "content": content, **content.exports}
            last = run_stages(whole, [name], given)
            content += describe_stages(whole.info, [name], last)
            files = last.by_stage.get("report", files)
            seconds.update(last.seconds)
    for each in outputs.values():
        seconds.update(each.seconds)
    tables, record = tables_in(content.sections), _record(whole, content, seconds)
    files |= {f"{name}.csv": _csv(whole, frame) for name, frame in content.exports.items()}
    files |= {f"tables/{name}.csv": _csv(whole, frame) for name, frame in tables.items()}
    folder.replace(files | {"run.json": json.dumps(record, indent=2, default=str).encode()})
    whole.cache.prune()
    stacks = {league: each.stack for league, each in outputs.items() if each.stack}
    return Result(folder.path, tables | dict(content.exports), stacks, [*content.sections], record)


def _leagues(whole: Run, table: pd.DataFrame | None) -> list[str]:
    return [whole.league] if table is None else whole.config.leagues


def _run_leagues(
    whole: Run, table: pd.DataFrame | None, shared: Mapping[str, Any]
) -> tuple[dict[str, _LeagueOutput], Content]:
    """Each league's output, and what to say of those that had nothing to forecast."""
    leagues = _leagues(whole, table)
    # Several leagues keep the workers busy by themselves; one league shares them among its fits.
    workers = whole.workers if len(leagues) == 1 else Workers(whole.cache)
    jobs = [
        partial(
            _run_league,
            replace(whole, league=name, workers=workers),
            {} if table is None else {"matches": matches_for(table, name), **shared},
        )
        for name in leagues
    ]
    done = [jobs[0]()] if len(jobs) == 1 else whole.workers.map(jobs, "Leagues", cached=False)
    reasons = [each for each in done if isinstance(each, str)]
    if len(reasons) == len(done):
        raise InputError("\n".join(reasons))
    if reasons:
        logger.warning("Skipped: %s", "\n".join(reasons))
    finished = {n: each for n, each in zip(leagues, done, strict=True) if not isinstance(each, str)}
    return finished, Content(
        [Section("Leagues that were skipped", reasons, order=1)][: len(reasons)]
    )


def _run_league(run: Run, given: dict[str, Any]) -> _LeagueOutput | str:
    """The league's output, or else why it has nothing to forecast."""
    stages = [name for name in run.config.stages if name not in FIRST + LAST]
    try:
        products = run_stages(run, stages, given)
    except NothingToForecastError as error:
        return str(error)
    stack = products.by_stage["stack"].stack if "stack" in stages else None
    return _LeagueOutput(describe_stages(run.info, stages, products), products.seconds, stack)


def _csv(run: Run, frame: pd.DataFrame) -> bytes:
    is_one_league = len(run.config.leagues) == 1 and run.league != ALL_LEAGUES
    if "matches" in run.config.stages and is_one_league:
        frame = with_league(frame, run.league)
    return to_csv(frame)


def _record(run: Run, content: Content, seconds: Mapping[str, float]) -> dict[str, Any]:
    return {
        "format": FORMAT_VERSION,
        "config": run.config.model_dump(mode="json", by_alias=True, fallback=repr),
        "versions": {"python": platform.python_version(), **library_versions()},
        "date": str(run.today),
        "backdated": run.backdated,
        "seeds": list(run.config.all_seeds),
        "device": "cpu",
        **content.facts,
        "stage_seconds": {name: round(spent, 3) for name, spent in seconds.items()},
    }
