"""The stages that a config can chain."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

# Named, not imported, so that a run loads only the libraries that its own stages need.
STAGES = {
    "matches": "sources.stage:get_matches",
    "features": "features.stage:build_features",
    "split": "training.splits:split_by_season",
    "select": "training.selection:score_features",
    "tune": "training.tuning:tune_base_learners",
    "stack": "training.stacking:train_stack",
    "evaluate": "evaluation.stage:evaluate",
    "forecast": "forecasting.fixtures:forecast_fixtures",
    "simulate": "forecasting.season:simulate_season",
    "ledger": "forecasting.ledger:keep_ledger",
    "goals": "studies.goals:study_goals",
    "strengths": "studies.strengths:study_strengths",
    "tracking": "tracking.stages:load_tracking",
    "mass": "tracking.stages:measure_mass",
    "regression": "tracking.stages:explain_mass",
}
REPORT = "report"
"""The last stage. It draws what all the others published, for every league at once."""


def stage_function(name: str) -> Callable[..., Any]:
    module, function = STAGES[name].split(":")
    return getattr(import_module(f"pitchcast.pipeline.{module}"), function)
