"""The `schedule` stage."""

from pitchcast.pipeline.forecasting.schedule import complete_schedule

__all__ = ["complete_schedule"]
