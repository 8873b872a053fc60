"""Runs a config's stages for each league, and gathers their products into a report's content."""

import logging
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import pandas as pd

from pitchcast.pipeline.errors import InputError, NothingToForecastError
from pitchcast.pipeline.execution.workers import Workers
from pitchcast.pipeline.report.content import Content, Section
from pitchcast.pipeline.report.leagues import gather_leagues
from pitchcast.pipeline.runner.session import matches_for, with_matches, with_players
from pitchcast.pipeline.stages.chain import FIRST, LAST, Products, describe_stages, run_stages
from pitchcast.pipeline.stages.context import Run

if TYPE_CHECKING:
    from pitchcast.pipeline.stacking.stack import Stack

logger = logging.getLogger(__name__)

StageRunner = Callable[[Run, Sequence[Any], Mapping[str, Any]], Products]


@dataclass(frozen=True)
class Inputs:
    """What is read once for all leagues. It is empty without a `matches` stage."""

    table: pd.DataFrame | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    """The keys of the config that the data have settled, such as `league`."""
    products: Mapping[str, Any] = field(default_factory=dict)
    content: Content = field(default_factory=Content)
    seconds: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def read(cls, run: Run) -> "Inputs":
        if "matches" not in run.config.stages:
            return cls()
        typed = dict(run.config)
        run, table, read = with_matches(run)
        settings = {name: value for name, value in run.config if value is not typed[name]}
        table, players = with_players(run, table)
        content = Content()
        for products in (read, players):
            content += describe_stages(run.info, list(products.by_stage), products)
        seconds = {**read.seconds, **players.seconds}
        return cls(table, settings, players.by_stage, content, seconds)

    def settled(self, run: Run) -> Run:
        """The run with those settings."""
        if self.table is None:
            return run
        config = run.config.model_copy(update=self.settings)
        return replace(run, config=config, league=config.leagues[0])

    def given(self, league: str) -> dict[str, Any]:
        """The products that a league's stages start from."""
        if self.table is None:
            return {}
        return {"matches": matches_for(self.table, league), **self.products}


@dataclass(frozen=True)
class Output:
    """What stages have made, in the form in which it is written."""

    content: Content
    seconds: Mapping[str, float] = field(default_factory=dict)
    stacks: Mapping[str, "Stack"] = field(default_factory=dict)
    files: Mapping[str, bytes] = field(default_factory=dict)
    """The page and its figures."""


def run_leagues(whole: Run, inputs: Inputs, runner: StageRunner | None = None) -> Output:
    """The stages between the first and the last, for every league.

    Given a `runner`, it runs them, and in this process.
    """
    leagues = [whole.league] if inputs.table is None else whole.config.leagues
    # Several leagues keep the workers busy by themselves; one league shares them among its fits.
    is_here = bool(runner) or len(leagues) == 1
    workers = whole.workers if is_here else Workers(whole.cache)
    jobs = [
        partial(
            _run_league,
            replace(whole, league=name, workers=workers),
            inputs.given(name),
            runner or run_stages,
        )
        for name in leagues
    ]
    done = [job() for job in jobs] if is_here else whole.workers.map(jobs, "Leagues", cached=False)
    reasons = [each for each in done if isinstance(each, str)]
    if len(reasons) == len(done):
        raise InputError("\n".join(reasons))
    content, seconds = inputs.content, Counter(inputs.seconds)
    if reasons:
        logger.warning("Skipped: %s", "\n".join(reasons))
        content += Content([Section("Leagues that were skipped", reasons, order=1)])
    finished = {n: each for n, each in zip(leagues, done, strict=True) if not isinstance(each, str)}
    for each in finished.values():
        seconds.update(each.seconds)
    stacks = {name: stack for each in finished.values() for name, stack in each.stacks.items()}
    by_league = {league: each.content for league, each in finished.items()}
    content += gather_leagues(by_league, several=len(leagues) > 1)
    if len(leagues) > 1 and "forecast" in whole.config.stages:
        from pitchcast.pipeline.stages.forecast import rank_all_teams

        content += rank_all_teams(whole, inputs.table, content.exports["ratings"], list(finished))
    return Output(content, seconds, stacks)


def run_last_stages(
    whole: Run, output: Output, table: pd.DataFrame | None = None, stages: Sequence[str] = LAST
) -> Output:
    """Those of `stages` that the config has. They see all the leagues together."""
    for name in (name for name in stages if name in whole.config.stages):
        given = {"matches": table, "content": output.content, **output.content.exports}
        last = run_stages(whole, [name], given)
        output = replace(
            output,
            content=output.content + describe_stages(whole.info, [name], last),
            seconds={**output.seconds, **last.seconds},
            files=last.by_stage.get("report", output.files),
        )
    return output


def _run_league(run: Run, given: dict[str, Any], runner: StageRunner) -> Output | str:
    """The league's output, or else why it has nothing to forecast."""
    stages = [name for name in run.config.stages if name not in FIRST + LAST]
    try:
        products = runner(run, stages, given)
    except NothingToForecastError as error:
        return str(error)
    stacks = {run.league: products.by_stage["stack"].stack} if "stack" in stages else {}
    return Output(describe_stages(run.info, stages, products), products.seconds, stacks)
