"""What a stage is given."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from typing import Any, TypeVar

import pandas as pd

from pitchcast.pipeline.config.schema import Config
from pitchcast.pipeline.execution.cache import Cache
from pitchcast.pipeline.execution.workers import Workers
from pitchcast.pipeline.report.content import Content, Section
from pitchcast.pipeline.training.learner import Lineup


@dataclass
class Run:
    """A run's settings and services, and what its stages have published.

    A stage is a function of a `Run` and of earlier stages' products, which it names as parameters.
    """

    config: Config
    league: str
    today: date
    """The `--as-of` date, or the real one."""
    cache: Cache
    workers: Workers
    backdated: bool = False
    """Whether `--as-of` set the date."""
    lineup: Lineup = field(default_factory=Lineup)
    """The config's models."""
    sections: list[Section] = field(default_factory=list)
    """The report."""
    exports: dict[str, pd.DataFrame] = field(default_factory=dict)
    """Top-level CSV files, by name without the suffix."""
    facts: dict[str, Any] = field(default_factory=dict)
    """Entries for `run.json`."""
    seconds: dict[str, float] = field(default_factory=dict)
    """The time that each stage took."""


Stage = TypeVar("Stage", bound=Callable[..., Any])


def described_by(describe: Callable[..., Content]) -> Callable[[Stage], Stage]:
    """Name the function that turns a stage's product into report content, once all have run.

    It is called as `describe(info, product)`, and also gets any other product that it names.
    """

    def attach(stage: Stage) -> Stage:
        vars(stage)["describe"] = describe
        return stage

    return attach
