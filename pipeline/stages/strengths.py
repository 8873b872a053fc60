"""The `strengths` stage."""

from pitchcast.pipeline.studies.strengths import study_strengths

__all__ = ["study_strengths"]
