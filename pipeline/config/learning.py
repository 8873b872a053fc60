"""The config's sections on splits and models."""

from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Discriminator,
    Field,
    StrictInt,
    Tag,
    model_validator,
)

from pitchcast.pipeline.config.base import Count, Named, Names, Seasons, Settings

MAX_GRID = 100_000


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


class Steps(Settings):
    """Evenly spaced values, both ends included."""

    start: StrictInt | float = Field(alias="from")
    to: StrictInt | float
    step: Annotated[StrictInt | float, Field(gt=0)] = 1

    @model_validator(mode="after")
    def _has_a_sane_length(self) -> Self:
        if not 0 <= (self.to - self.start) / self.step < MAX_GRID:
            raise ValueError(
                f"from {self.start} to {self.to} in steps of {self.step} must give "
                f"between 1 and {MAX_GRID:,} values"
            )
        return self

    def values(self) -> list[Any]:
        # Decimals, so that 0.01 + 10 * 0.01 is 0.11.
        start, end, step = (Decimal(str(number)) for number in (self.start, self.to, self.step))
        kind = type(self.start + self.step)
        return [kind(start + step * index) for index in range(int((end - start) / step) + 1)]


Choices = Annotated[
    Annotated[Steps, Tag("<steps>")] | Annotated[list[Any], Field(min_length=1), Tag("<list>")],
    Discriminator(lambda given: "<steps>" if isinstance(given, dict | Steps) else "<list>"),
]


class LearnerSettings(Settings):
    """One model."""

    model: Named | None = None
    """A built-in, an importable class or `my_file.py:MyModel`; from Python, also an estimator.
    By default, the entry's name."""
    params: dict[str, Any] = {}
    """Arguments of its constructor."""
    search: dict[str, Choices] = {}
    """Arguments to tune, each with a list of values or `{from, to, step}`."""
    in_turn: list[str] = []
    """Searched arguments to settle one after another, instead of in every combination. This is
    done once for each combination of the others."""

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

    def grid(self) -> dict[str, list[Any]]:
        return {
            name: choices.values() if isinstance(choices, Steps) else choices
            for name, choices in self.search.items()
        }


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


class TuningSettings(Settings):
    """How searches are run and judged."""

    metric: Literal["accuracy", "rps", "log_loss"] = "accuracy"
    """A tie goes to the smaller model."""
    scored_on: Literal["validation", "first_season"] = "validation"
    """Judge base learners on all of validation, or on its first season."""
    halving: bool = True
    """Stop training networks that fall behind. `false` trains every one to its last epoch."""
    effort: Annotated[float, Field(gt=0)] = 1.0
    """Scales the arithmetic that halving spends on each network in each round."""


class SelectSettings(Settings):
    """The study of what each feature is worth."""

    models: Names | None = None
    """Base learners to score without each feature in turn. By default, `logistic` and `svm` where
    they are base learners."""
