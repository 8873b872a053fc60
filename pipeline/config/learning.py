"""The config's sections on splits and models."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, StrictInt, model_validator

from pitchcast.pipeline.config.base import Count, Named, Names, Seasons, Settings
from pitchcast.pipeline.config.search import (
    DEFAULT_TRIALS,
    MAX_TRIALS,
    Choices,
    Dimension,
    Range,
    dimension,
)


class SplitSettings(Settings):
    """Which seasons train the base learners, which the meta-learner, and which are scored."""

    train: Seasons | None = None
    """By default, every season before validation."""
    validation: Seasons | None = None
    """By default, the `validation_seasons` before the test, but never the data's first."""
    test: Seasons | None = None
    """By default, the latest season."""
    validation_seasons: Count = 2
    """The default length of validation. With `refit: season`, also how many of the latest seasons
    the meta-learner is fitted on."""
    refit: Literal["never", "season"] = "never"
    """`season` walks forward: classifiers and the meta-learner are fitted again before each
    season. Forecasters learn from every match day either way."""
    first_month: Annotated[StrictInt, Field(ge=1, le=12)] | None = None
    """Count seasons by date, from this month, for competitions whose own seasons differ. By
    default each match keeps its season, unless some are calendar years and some not: then 7."""


def _switch_or_share(given: Any) -> Any:
    if not isinstance(given, bool) and not (isinstance(given, float) and 0 < given < 1):
        raise ValueError(f"found {given!r}, but expected true, false or a share such as 0.2")
    return given


class LearnerSettings(Settings):
    """One model."""

    model: Named | None = None
    """A built-in, an importable class or `my_file.py:MyModel`; from Python, also an estimator.
    By default, the entry's name."""
    params: dict[str, Any] = {}
    """Arguments of its constructor."""
    search: dict[str, Choices] = {}
    """Arguments to tune, each with a list of values or a range, `{from, to}`. `clf__C` reaches
    inside a pipeline."""
    trials: Annotated[StrictInt, Field(ge=1, le=MAX_TRIALS)] | None = None
    """Try only this many combinations, chosen by Optuna. By default all are tried, or 30 if a range
    is continuous or logarithmic."""
    in_turn: list[str] = []
    """Searched arguments to settle one after another, instead of in every combination. This is
    done once for each combination of the others."""
    early_stopping: Annotated[bool | float, BeforeValidator(_switch_or_share)] = False
    """Hold out the latest fifth of its training rows, or this share of them, and stop training when
    the loss there stops falling. For boosted trees and networks."""
    features: Names | None = None
    """The features that a base classifier sees: keys of `features` such as `ratings`, statistics,
    names of ratings or custom features, or single columns. By default, all."""
    sequence: Literal["league", "clubs"] = "league"
    """What the window of a base learner such as `lstm` holds: the league's latest matches, or
    the two clubs' own."""

    @model_validator(mode="before")
    @classmethod
    def _a_model_alone(cls, given: Any) -> Any:
        return given if isinstance(given, dict | LearnerSettings | list) else {"model": given}

    @model_validator(mode="after")
    def _one_way_to_search(self) -> Self:
        if self.budget and self.search.keys() & set(self.in_turn):
            raise ValueError(
                "`in_turn` tries every value, so it cannot go with `trials` or with a continuous "
                "range. Write in_turn: [], or remove `trials` and give each range a step"
            )
        return self

    @property
    def budget(self) -> int:
        """The number of trials, or 0 to try every combination."""
        is_drawn = any(isinstance(e, Range) and not e.is_listed for e in self.search.values())
        return self.trials or (DEFAULT_TRIALS if is_drawn else 0)

    def grid(self) -> dict[str, Dimension]:
        return {name: dimension(choices) for name, choices in self.search.items()}


class MetaLearnerSettings(LearnerSettings):
    """The classifier that combines the base learners."""

    model: Named = "logistic"
    """Any classifier, the name of one of `meta_candidates`, or `best` for the candidate that
    scores best on validation."""
    inputs: Literal["labels", "probabilities"] = "probabilities"
    """What it sees of each base learner: the predicted label (2, 1, 0), or three probabilities,
    in the order of the labels: away, draw, home."""
    passthrough: Names = []
    """Features that it sees too, standardised, after the base learners' columns."""
    start: Literal["nothing", "pool"] = "nothing"
    """With `pool`, a network starts from the members' pooled forecast and learns a correction."""
    target: Literal["results", "odds"] = "results"
    """What the pool or a network learns towards. `odds` means the closing odds of earlier matches,
    where `information` allows and they have any, and their results elsewhere."""


class SelectSettings(Settings):
    """The study of what each feature is worth."""

    models: Names | None = None
    """Base learners to score without each feature in turn. By default, `logistic` and `svm` where
    they are base learners."""
