"""Goal models, and the score grid from which their markets are read."""

from pitchcast.models.goals.estimators import (
    BivariatePoisson,
    DixonColes,
    NegativeBinomial,
    Poisson,
    ZeroInflatedPoisson,
)
from pitchcast.models.goals.grid import ScoreGrid

__all__ = [
    "BivariatePoisson",
    "DixonColes",
    "NegativeBinomial",
    "Poisson",
    "ScoreGrid",
    "ZeroInflatedPoisson",
]
