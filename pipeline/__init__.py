"""The pipeline: `run("quickstart")` does from Python what `pitchcast run quickstart` does."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pitchcast.pipeline.errors import PitchcastError
    from pitchcast.pipeline.features.team_news_frames import add_team_news
    from pitchcast.pipeline.runner.comparing import compare
    from pitchcast.pipeline.runner.result import Result
    from pitchcast.pipeline.runner.whole_run import run
    from pitchcast.pipeline.stacking.stack import Stack

__all__ = ["PitchcastError", "Result", "Stack", "add_team_news", "compare", "run"]

_HOMES = {
    "PitchcastError": "errors",
    "Result": "runner.result",
    "Stack": "stacking.stack",
    "add_team_news": "features.team_news_frames",
    "compare": "runner.comparing",
    "run": "runner.whole_run",
}


def __getattr__(name: str) -> Any:
    # On demand, so that `pitchcast --help` does not wait for pandas.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
