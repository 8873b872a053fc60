"""Running a config: in full, for one fixture, or as an audit. Comparing finished runs."""

from pitchcast.pipeline.runner.comparing import compare
from pitchcast.pipeline.runner.result import Result
from pitchcast.pipeline.runner.whole_run import run

__all__ = ["Result", "compare", "run"]
