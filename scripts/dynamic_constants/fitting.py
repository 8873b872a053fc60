"""What the stages of the fit share."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import get_args

import numpy as np
import pandas as pd

from dynamic_constants.gauss_newton import descend
from dynamic_constants.start import Free
from pitchcast.models.dynamic import DynamicStrength
from pitchcast.models.dynamic.evidence import Signal
from pitchcast.models.dynamic.tuning import Constants, Level
from pitchcast.models.market import MarginMethod, implied_probabilities
from pitchcast.models.outcomes import one_hot, result_labels

Block = Callable[[Constants], np.ndarray]

_PENALTY = 0.15
"""About the variance of a residual, so that each constant has a prior of one unit of `Free`."""


class Trial(DynamicStrength):
    """The model under other constants than its own."""

    def __init__(self, tried: Constants, signals: Sequence[Signal] = get_args(Signal)) -> None:
        super().__init__(signals=signals)
        self.tried = tried

    def constants(self) -> Constants:
        return self.tried


def fitted(build: Callable[[Free], Constants], blocks: Sequence[Block], sweeps: int) -> Constants:
    """Of the constants that `build` can make, those with the least squared residuals."""

    def residuals(block: Block, point: np.ndarray) -> np.ndarray:
        return block(build(Free(point)))

    build(counter := Free())
    costs = [partial(residuals, block) for block in blocks]
    steps = descend(costs, counter.count, sweeps=sweeps, penalty=_PENALTY)
    for number, point in enumerate(steps, start=1):
        if number % len(blocks) == 0:
            mean = np.mean(np.concatenate([cost(point) for cost in costs]) ** 2)
            print(f"  sweep {number // len(blocks)}: mean square {mean:.6f}", flush=True)
    return build(Free(point))


def with_level(constants: Constants, name: str, level: Level) -> Constants:
    return replace(constants, levels=constants.levels | {name: level})


def outcomes(matches: pd.DataFrame) -> np.ndarray:
    return one_hot(result_labels(matches["home_goals"], matches["away_goals"]))


def market(matches: pd.DataFrame, margin: MarginMethod = "proportional") -> np.ndarray:
    """The probabilities of the closing odds, else of earlier ones, else NaN."""
    closing, earlier = (
        matches.reindex(columns=[f"{kind}_home", f"{kind}_draw", f"{kind}_away"]).to_numpy()
        for kind in ("closing", "odds")
    )
    return implied_probabilities(np.where(np.isnan(closing), earlier, closing), margin)


def steadied(matches: pd.DataFrame) -> np.ndarray:
    """Each outcome moved a third of the way to its odds, as a less noisy target."""
    happened = outcomes(matches)
    return happened + np.nan_to_num(market(matches, "power") - happened) / 3


def errors(probabilities: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Two for each match, whose mean square is its RPS."""
    return (probabilities - target)[:, [0, 2]].ravel()
