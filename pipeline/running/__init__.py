"""The machinery under the stages: context, cache, workers, progress and output folder."""
