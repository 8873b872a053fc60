"""The `coverage` stage."""

from pitchcast.pipeline.forecasting.coverage import check_coverage

__all__ = ["check_coverage"]
