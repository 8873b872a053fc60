"""Player mass, after Tsuchida & Yadohisa (2017): a gravity model and a regression on it."""

from pitchcast.models.mass.gravity import MainEffects, main_effects
from pitchcast.models.mass.hierarchical import Draws, HierarchicalRegression

__all__ = ["Draws", "HierarchicalRegression", "MainEffects", "main_effects"]
