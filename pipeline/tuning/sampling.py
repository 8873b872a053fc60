"""Chooses which settings to try when there are too many to try them all."""

from collections.abc import Mapping
from typing import Any

import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from pitchcast.pipeline.config.search import Dimension, are_numbers, ends

# Fixed, so that the settings tried do not depend on the number of workers.
_RANDOM_TRIALS = 10
_TRIALS_AT_ONCE = 4
_DRAWS_PER_TRIAL = 20

Point = tuple[float, ...]
"""For each setting, its value in a range or its position in a list."""


class Sampler:
    """Optuna's tree-structured Parzen estimator (Bergstra et al., 2011), a batch at a time.

    The same seed and scores give the same points, and no point is given twice.
    """

    def __init__(self, space: Mapping[str, Dimension], trials: int, seed: int) -> None:
        self._space, self._trials = space, trials
        self._distributions = {name: _distribution(values) for name, values in space.items()}
        self._asked: dict[Point, optuna.Trial] = {}
        self._random = optuna.samplers.RandomSampler(seed)
        verbosity = optuna.logging.get_verbosity()
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        self._guided = optuna.samplers.TPESampler(
            seed=seed, n_startup_trials=_RANDOM_TRIALS, constant_liar=True
        )
        self._study = optuna.create_study(sampler=self._guided, direction="maximize")
        optuna.logging.set_verbosity(verbosity)

    def ask(self) -> list[Point]:
        """The next points to score, or none if the budget is spent."""
        size = _TRIALS_AT_ONCE if self._asked else _RANDOM_TRIALS
        points = [self._new_point() for _ in range(min(size, self._trials - len(self._asked)))]
        return [point for point in points if point is not None]

    def tell(self, point: Point, score: float) -> None:
        self._study.tell(self._asked[point], score)

    def params(self, point: Point) -> dict[str, Any]:
        return {
            name: values[int(place)] if isinstance(values, list) else place
            for (name, values), place in zip(self._space.items(), point, strict=True)
        }

    def _new_point(self) -> Point | None:
        for draw in range(_DRAWS_PER_TRIAL):
            # In a small space the guided sampler keeps returning to its best point.
            self._study.sampler = self._random if draw else self._guided
            asked = self._study.ask(self._distributions)
            point = tuple(_as_reported(asked.params[name]) for name in self._space)
            if point not in self._asked:
                self._asked[point] = asked
                return point
            self._study.tell(asked, state=optuna.trial.TrialState.FAIL)
        return None


def _distribution(values: Dimension) -> BaseDistribution:
    if not isinstance(values, list):
        kind = IntDistribution if values.is_whole else FloatDistribution
        return kind(*ends(values), log=values.log)
    if are_numbers(values):
        return IntDistribution(0, len(values) - 1)
    # Positions, because Optuna takes no lists or estimators as choices.
    return CategoricalDistribution(range(len(values)))


def _as_reported(value: float) -> float:
    """Six digits, so that a value copied from the report gives the same model."""
    return float(f"{value:g}") if isinstance(value, float) else value
