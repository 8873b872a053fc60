"""The `goals` stage."""

from pitchcast.pipeline.studies.goals import study_goals

__all__ = ["study_goals"]
