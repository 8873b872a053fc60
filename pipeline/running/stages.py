"""The stages that a config can chain."""

import inspect
import time
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any

from pitchcast.pipeline.errors import SettingError, suggestion
from pitchcast.pipeline.running.context import Run

# Named, not imported, so that a run loads only the libraries that its own stages need.
STAGES = {
    "matches": "sources.stage:get_matches",
    "schedule": "forecasting.schedule:complete_schedule",
    "features": "features.stage:build_features",
    "split": "training.splits:split_by_season",
    "select": "training.selection:score_features",
    "tune": "training.tuning:tune_base_learners",
    "stack": "training.stacking:train_stack",
    "evaluate": "evaluation.stage:evaluate",
    "forecast": "forecasting.fixtures:forecast_fixtures",
    "simulate": "forecasting.season:simulate_season",
    "coverage": "forecasting.coverage:check_coverage",
    "goals": "studies.goals:study_goals",
    "strengths": "studies.strengths:study_strengths",
    "tracking": "tracking.stages:load_tracking",
    "mass": "tracking.stages:measure_mass",
    "regression": "tracking.stages:explain_mass",
    "ledger": "forecasting.ledger:keep_ledger",
    "report": "report.stage:write_report",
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
        run.seconds[name] = time.perf_counter() - start


def _inputs(name: str) -> dict[str, bool]:
    """The stages that this one reads, and whether each is required."""
    _, *parameters = inspect.signature(stage_function(name)).parameters.values()
    return {parameter.name: parameter.default is parameter.empty for parameter in parameters}
