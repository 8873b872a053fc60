"""The stages that a config can chain."""

import inspect
import time
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any

from pitchcast.pipeline.errors import SettingError, suggestion
from pitchcast.pipeline.report.content import RunInfo
from pitchcast.pipeline.stages.context import Run

# Named, not imported, so that a run loads only the libraries that its own stages need.
STAGES = {
    "matches": "stages.matches:get_matches",
    "schedule": "stages.schedule:complete_schedule",
    "features": "features.stage:build_features",
    "split": "training.splits:split_by_season",
    "select": "training.selection:score_features",
    "tune": "training.tuning:tune_base_learners",
    "stack": "training.stacking:train_stack",
    "evaluate": "evaluation.stage:evaluate",
    "forecast": "stages.forecast:forecast_fixtures",
    "simulate": "stages.simulate:simulate_season",
    "coverage": "stages.coverage:check_coverage",
    "goals": "stages.goals:study_goals",
    "strengths": "stages.strengths:study_strengths",
    "ledger": "stages.ledger:keep_ledger",
    "tracking": "stages.tracking:load_tracking",
    "mass": "stages.tracking:measure_mass",
    "regression": "stages.tracking:explain_mass",
    "report": "report.page:write_report",
}
FIRST = ("matches",)
LAST = ("ledger", "report")
"""These run once for all leagues, before and after the others."""


def stage_function(name: str) -> Callable[..., Any]:
    module, function = STAGES[name].split(":")
    return getattr(import_module(f"pitchcast.pipeline.{module}"), function)


def check_chain(names: Sequence[str]) -> None:
    """Refuse a chain in which a stage is unknown, repeated, or ahead of what it reads."""
    for name in names:
        if name not in STAGES:
            raise SettingError("stages", f"there is no stage '{name}'. {suggestion(name, STAGES)}")
        if names.count(name) > 1:
            raise SettingError("stages", f"'{name}' is listed twice. Keep one.")
    for place, name in enumerate(names):
        for needed, required in _inputs(name).items():
            if needed not in names[:place] and (required or needed in names):
                raise SettingError("stages", f"'{name}' reads '{needed}'. List that before it.")


def run_stages(run: Run, names: Sequence[str], products: dict[str, Any]) -> None:
    """Run each stage on the earlier `products` that it names, and add its own."""
    for name in names:
        start = time.perf_counter()
        inputs = {needed: products[needed] for needed in _inputs(name) if needed in products}
        products[name] = stage_function(name)(run, **inputs)
        if describe := getattr(stage_function(name), "describe", None):
            wanted = list(inspect.signature(describe).parameters)[2:]
            content = describe(
                RunInfo(run.config, run.league, run.today, run.backdated),
                products[name],
                **{other: products[other] for other in wanted if other in products},
            )
            run.sections += content.sections
            run.exports |= content.exports
            run.facts |= content.facts
        run.seconds[name] = time.perf_counter() - start


def _inputs(name: str) -> dict[str, bool]:
    """The stages that this one reads, and whether each is required."""
    _, *parameters = inspect.signature(stage_function(name)).parameters.values()
    return {parameter.name: parameter.default is parameter.empty for parameter in parameters}
