"""The parts of a stack: its members, its meta-learner, and how they are put together."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

import pandas as pd

from pitchcast.models.capabilities import Capabilities, capabilities
from pitchcast.pipeline.config.features import FeatureSettings
from pitchcast.pipeline.config.learning import SplitSettings
from pitchcast.pipeline.errors import InputError, SettingError
from pitchcast.pipeline.execution.model_errors import errors_named
from pitchcast.pipeline.matches.hindsight import as_fixtures, usable_history

JobMap = Callable[[Sequence[partial], str], list[Any]]
"""Runs independent jobs, given a description of them, and returns their results in order."""


def in_this_process(jobs: Sequence[partial], description: str) -> list[Any]:
    return [job() for job in jobs]


@dataclass(frozen=True)
class Member:
    """An unfitted model, with the name under which its predictions and errors appear."""

    name: str = field(compare=False)
    estimator: Any
    origin: str = field(default="", compare=False)
    """What a config called it, such as `my_models.py:Mine`."""
    device: str = "auto"
    features: tuple[str, ...] | None = None
    """The features that a classifier sees, or None for all."""
    sequence: Literal["league", "clubs"] = "league"
    """Whose matches fill its window."""

    @property
    def can(self) -> Capabilities:
        try:
            return capabilities(self.estimator)
        except TypeError as error:
            raise self.error(str(error)) from None

    def errors_named(self) -> AbstractContextManager[None]:
        return errors_named(model_subject(self.name, self.origin))

    def error(self, problem: str) -> InputError:
        return InputError(f"{model_subject(self.name, self.origin)} {problem}")


def model_subject(name: str, origin: str) -> str:
    """The start of a message about a model."""
    return f"The model '{name}'" + (f" ({origin})" if origin not in {"", name} else "")


@dataclass(frozen=True)
class MetaOptions:
    """What a meta-learner sees, and what it learns towards. See `MetaLearnerSettings`."""

    inputs: str = "probabilities"
    passthrough: tuple[str, ...] = ()
    target: str = "results"


@dataclass(frozen=True)
class DataRules:
    """What a stack may know, and how it divides that by time."""

    features: FeatureSettings
    """With estimators as its `ratings`, and functions as its `custom` features."""
    folds: SplitSettings
    information: str
    league: str | None
    """The league whose matches train the classifiers and the meta-learner, or None for all."""

    def history(self, matches: pd.DataFrame) -> pd.DataFrame:
        return usable_history(matches, self.information, self.features.known_before)

    def fixtures(self, matches: pd.DataFrame) -> pd.DataFrame:
        return as_fixtures(matches, self.information, self.features.known_before)

    def own(self, matches: pd.DataFrame) -> pd.DataFrame:
        return matches if self.league is None else matches[matches["league"] == self.league]

    @property
    def ratings(self) -> dict[str, Member]:
        return {name: Member(name, model) for name, model in self.features.ratings.items()}


@dataclass(frozen=True)
class Blueprint:
    """Everything that settles a stack's forecasts, apart from the matches."""

    members: Mapping[str, Member]
    meta: Member
    options: MetaOptions
    rules: DataRules


def check_member(member: Member, key: str) -> None:
    """Refuse a base learner that is asked for what it cannot do. `key` is its setting."""
    can = member.can
    if can.pools_probabilities:
        raise SettingError(key, "a pool combines probabilities. Use it as the meta-learner.")
    if can.role == "forecaster" and member.features is not None:
        raise SettingError(
            f"{key}.features", "a forecaster learns from matches, so it takes no features."
        )
    if member.sequence == "clubs" and not can.window:
        raise SettingError(f"{key}.sequence", "this needs a model with a window, such as lstm.")


def check_meta_learner(meta: Member, options: MetaOptions, key: str) -> None:
    """Refuse a meta-learner that cannot take these inputs or targets. `key` is its setting."""
    can = meta.can
    if can.role == "forecaster":
        raise SettingError(
            key,
            f"'{meta.origin or meta.name}' learns from matches, but a meta-learner must be a "
            "classifier, such as logistic. Make it a base learner.",
        )
    if can.pools_probabilities and options.inputs == "labels":
        raise SettingError("meta_learner.inputs", "a pool needs `probabilities`, not labels.")
    if options.target == "odds" and not can.takes_soft_targets:
        raise SettingError(
            "meta_learner.target",
            f"only the pool and networks can learn towards odds, not '{meta.origin or meta.name}'.",
        )
