"""The `simulate` stage."""

from pitchcast.pipeline.forecasting.season import simulate_season

__all__ = ["simulate_season"]
