"""The config's settings for searches."""

from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import Discriminator, Field, FiniteFloat, StrictInt, Tag, model_validator

from pitchcast.pipeline.config.base import Settings

MAX_GRID = 100_000
MAX_TRIALS = 1_000
DEFAULT_TRIALS = 30


class Range(Settings):
    """Values between two ends, both included. If both are whole numbers, so are the values."""

    start: StrictInt | FiniteFloat = Field(alias="from")
    to: StrictInt | FiniteFloat
    step: Annotated[StrictInt | FiniteFloat, Field(gt=0)] | None = None
    """The distance between values. Without it, any value in the range may be tried."""
    log: bool = False
    """Draw values evenly on a logarithmic scale."""

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        if self.to < self.start:
            raise ValueError(f"from {self.start} to {self.to} runs backwards. Swap the ends")
        if self.log and self.step:
            raise ValueError("a logarithmic range has no step. Remove it, or write step: null")
        if self.log and self.start <= 0:
            raise ValueError(f"a logarithmic range must start above 0, not at {self.start}")
        if self.is_whole and (self.start, self.to, self.step) == (0, 1, None):
            raise ValueError(
                "from 0 to 1 would try only those two. Write from: 0.0 for the values between "
                "them, or [0, 1] for the two"
            )
        if self.is_listed and (self.to - self.start) / (self.step or 1) >= MAX_GRID:
            raise ValueError(
                f"from {self.start} to {self.to} in steps of {self.step or 1} must give "
                f"between 1 and {MAX_GRID:,} values"
            )
        return self

    @property
    def is_whole(self) -> bool:
        return isinstance(self.start + self.to, int)

    @property
    def is_listed(self) -> bool:
        """Whether its values are evenly spaced, so that all of them can be tried."""
        return self.step is not None or (self.is_whole and not self.log)

    def values(self) -> list[Any]:
        """Every value of a range that `is_listed`."""
        numbers = self.start, self.to, self.step or 1
        # Decimals, so that 0.01 + 10 * 0.01 is 0.11.
        start, end, step = (Decimal(str(number)) for number in numbers)
        kind = type(self.start + (self.step or 1))
        return [kind(start + step * index) for index in range(int((end - start) / step) + 1)]


Choices = Annotated[
    Annotated[Range, Tag("<range>")] | Annotated[list[Any], Field(min_length=1), Tag("<list>")],
    Discriminator(lambda given: "<range>" if isinstance(given, dict | Range) else "<list>"),
]

Dimension = list[Any] | Range
"""One setting's values: all of them, or a range to draw from."""


def dimension(choices: list[Any] | Range) -> Dimension:
    return choices.values() if isinstance(choices, Range) and choices.is_listed else choices


def ends(values: Dimension) -> tuple[Any, Any]:
    """The first value and the last."""
    if isinstance(values, list):
        return values[0], values[-1]
    kind = int if values.is_whole else float
    return kind(values.start), kind(values.to)


def are_numbers(values: list[Any]) -> bool:
    return all(isinstance(value, int | float) for value in values)


class TuningSettings(Settings):
    """How searches are run and judged."""

    metric: Literal["accuracy", "rps", "log_loss"] = "accuracy"
    """A tie goes to the smaller model."""
    scored_on: Literal["validation", "first_season", "walk_forward"] = "validation"
    """Fit base learners on the training seasons, and score all of validation or its first season.
    `walk_forward` scores each validation season with a fit on all the seasons before it."""
    halving: bool = True
    """Drop networks that fall behind, once their validation loss has stopped falling. `false`
    trains every one to its last epoch."""
    effort: Annotated[float, Field(gt=0)] = 1.0
    """Scales the least arithmetic that halving spends on each network in each round."""
