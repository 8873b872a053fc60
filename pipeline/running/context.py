"""What a stage is given."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any

import pandas as pd

from pitchcast.pipeline.config.schema import Config
from pitchcast.pipeline.report.content import Section
from pitchcast.pipeline.running.cache import Cache
from pitchcast.pipeline.running.workers import Workers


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
    sections: list[Section] = field(default_factory=list)
    """The report."""
    exports: dict[str, pd.DataFrame] = field(default_factory=dict)
    """Top-level CSV files, by name without the suffix."""
    facts: dict[str, Any] = field(default_factory=dict)
    """Entries for `run.json`."""
