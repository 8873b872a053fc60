"""Runs all the variants of a config, doing once whatever they have in common."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from pitchcast.pipeline.config.experiments import expand, numbered
from pitchcast.pipeline.config.loading import LoadedConfig
from pitchcast.pipeline.errors import PitchcastError, SettingError
from pitchcast.pipeline.evaluation.comparison import Comparison, ScoredRun
from pitchcast.pipeline.execution.lockstep import in_lockstep
from pitchcast.pipeline.execution.output import OutputFolder
from pitchcast.pipeline.execution.workers import Workers
from pitchcast.pipeline.report.content import Content
from pitchcast.pipeline.report.variants import describe_comparison
from pitchcast.pipeline.runner.comparing import is_random
from pitchcast.pipeline.runner.leagues import Inputs, Output, run_last_stages, run_leagues
from pitchcast.pipeline.runner.result import Result
from pitchcast.pipeline.runner.session import prepared
from pitchcast.pipeline.runner.writing import packed
from pitchcast.pipeline.stages.chain import Products, run_stages
from pitchcast.pipeline.stages.context import Run

logger = logging.getLogger(__name__)

T = TypeVar("T")

_READ_FROM_STACK = {"title", "seeds", "meta_learner", "meta_candidates", "baselines", "evaluate"}
_READ_FROM_SELECT = {*_READ_FROM_STACK, "base_learners", "select", "tuning", "seed"}
_UNREAD = {
    "matches": {*_READ_FROM_SELECT, "features"},
    "features": _READ_FROM_SELECT,
    "split": _READ_FROM_SELECT,
    "select": _READ_FROM_STACK,
    "tune": _READ_FROM_STACK,
}
"""The keys of the config that cannot change each stage's product. Other stages share only jobs."""


@dataclass(frozen=True)
class _Finished:
    result: Result
    files: Mapping[str, bytes]
    scored: ScoredRun


class _SharedStages:
    """Keeps each stage's product for the variants that would make the same one."""

    def __init__(self) -> None:
        self._made: dict[str, Any] = {}
        self._started: set[str] = set()

    def inputs(self, run: Run) -> Inputs:
        kept_columns = run.config.features.known_before
        return self._once(run, "matches", kept_columns, partial(Inputs.read, run))

    def run_stages(self, run: Run, entries: Sequence[Any], given: Mapping[str, Any]) -> Products:
        products = dict(given)
        seconds: dict[str, float] = {}
        for entry in entries:
            make = partial(run_stages, run, [entry], products)
            if isinstance(entry, str) and entry in _UNREAD:
                # A rating may be one of the base learners, so the resolved ones count.
                made = self._once(run, entry, run.lineup.features, make)
            else:
                made = make()
            products |= {name: made.by_stage[name] for name in made.seconds}
            seconds |= made.seconds
        return Products(products, seconds)

    def _once(self, run: Run, stage: str, extra: object, make: Callable[[], T]) -> T:
        settings = {name: value for name, value in run.config if name not in _UNREAD[stage]}
        if (key := run.cache.key((stage, run.league, settings, extra))) is None:
            return make()
        while key in self._started:
            # Another variant is making it. Asking for no jobs gives that one its turn.
            run.workers.map([], "")
        if key not in self._made:
            self._started.add(key)
            try:
                self._made[key] = make()
            finally:
                self._started.remove(key)
        return self._made[key]


def run_variants(
    loaded: LoadedConfig, whole: Run, folder: OutputFolder
) -> tuple[Result, dict[str, bytes]]:
    """The comparison of the variants, with each one's own files under `variants/`."""
    variants = expand(loaded.config.variants, loaded.config.grid)
    places, shared = _folders(variants), _SharedStages()
    folder.check(["run.json", "report.html", "comparison.csv"])
    failures: dict[str, PitchcastError] = {}
    finished: dict[str, _Finished] = {}

    @contextmanager
    def attempt(name: str, own: LoadedConfig = loaded) -> Iterator[None]:
        try:
            yield
        except PitchcastError as error:
            failures[name] = own.located(error) if isinstance(error, SettingError) else error
            logger.warning("The variant '%s' failed: %s", name, failures[name])

    def task(name: str, own: LoadedConfig, run: Run, workers: Workers) -> None:
        with attempt(name, own):
            run = replace(run, workers=workers)
            finished[name] = _run_variant(name, run, shared, folder.path / places[name])

    # Every variant is checked before any is trained.
    tasks = []
    for name, definition in variants.items():
        with attempt(name):
            own = loaded.variant(*definition)
            with attempt(name, own):
                tasks.append(partial(task, name, own, _checked(replace(whole, config=own.config))))
    with whole.cache.at_least_temporary():
        in_lockstep(tasks, whole.workers)
    if not finished:
        raise failures[next(iter(variants))]

    finished = {name: finished[name] for name in variants if name in finished}
    compared = [next(iter(finished.values())).scored]
    for name, each in list(finished.items())[1:]:
        with attempt(name):
            compared[0].shared_with(each.scored)
            compared.append(each.scored)
    failures = {name: failures[name] for name in variants if name in failures}
    results = {name: each.result for name, each in finished.items()}
    reasons = {name: str(error) for name, error in failures.items()}
    content = describe_comparison(Comparison.of(compared), reasons) + _overview(results, places)
    output = Output(content + Content(facts={"failed": reasons}))
    league = compared[0].record["config"]["league"]
    whole = replace(whole, config=whole.config.model_copy(update={"league": league}))
    result, files = packed(whole, run_last_stages(whole, output, stages=["report"]), folder.path)
    for name, each in finished.items():
        files |= {f"{places[name]}/{file}": content for file, content in each.files.items()}
    return replace(result, variants=results, failures=failures), files


def _checked(run: Run) -> Run:
    if "evaluate" not in run.config.stages or "ledger" in run.config.stages:
        raise SettingError(
            "stages",
            "variants are compared on test matches, so they need the `evaluate` stage, and no "
            "`ledger`. Extend a config such as backtest.",
        )
    return prepared(run)


def _run_variant(name: str, run: Run, shared: _SharedStages, folder: Path) -> _Finished:
    inputs = shared.inputs(run)
    run = inputs.settled(run)
    output = run_leagues(run, inputs, shared.run_stages)
    output = replace(output, content=output.content + Content(facts={"variant": name}))
    result, files = packed(run, output, folder)
    predictions, record = result.tables["predictions"], result.record
    scored = ScoredRun.of(name, predictions, record, is_random=is_random(record))
    return _Finished(result, files, scored)


def _overview(results: Mapping[str, Result], places: Mapping[str, str]) -> Content:
    metrics = pd.concat(
        {n: each.tables["metrics"] for n, each in results.items()}, names=["variant"]
    )
    facts = {
        "source": "; ".join(dict.fromkeys(each.record["source"] for each in results.values())),
        "device": max(each.record["device"] for each in results.values()),
        "variants": {name: places[name] for name in results},
    }
    return Content([], {"metrics": metrics.reset_index("variant").reset_index(drop=True)}, facts)


def _folders(names: Iterable[str]) -> dict[str, str]:
    """A folder for each name that any system can hold, even one that ignores case."""
    by_folder: dict[str, str] = {}
    for name in names:
        safe = re.sub(r"[^\w.=-]+", "_", name.casefold())[:60].strip("._") or "variant"
        by_folder[numbered(safe, by_folder)] = name
    return {name: f"variants/{folder}" for folder, name in by_folder.items()}
