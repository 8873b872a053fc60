"""The base learners' answers side by side, as a meta-learner's input."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from pitchcast.models.outcomes import likeliest
from pitchcast.pipeline.training.fitting import Answer

Panel = tuple[str, ...]
"""The members that one fitted meta-learner listens to."""


@dataclass(frozen=True)
class Merged:
    answers: Mapping[str, Answer]
    inputs: str
    """`labels` or `probabilities`."""

    def values(self, panel: Panel) -> np.ndarray:
        """An abstention is only ever read as an earlier row of a window, and is neutral there."""
        if self.inputs == "labels":
            return np.nan_to_num(np.column_stack([self.answers[n].labels for n in panel]), nan=1)
        return np.nan_to_num(np.hstack([self.answers[n].probabilities for n in panel]), nan=1 / 3)

    def answered(self, panel: Panel) -> np.ndarray:
        """The rows on which none of them abstains."""
        return np.isfinite(np.sum([self.answers[name].labels for name in panel], axis=0))

    def ensemble(self, verdicts: Sequence[tuple[Panel, np.ndarray, Answer]]) -> Answer:
        """Each row's first verdict, out of (panel, rows, answer), whose whole panel answered.

        A row without one, for want of earlier forecasts to learn from, gets the members' mean.
        """
        stacked = np.ma.masked_invalid([each.probabilities for each in self.answers.values()])
        probabilities = stacked.mean(axis=0).filled(np.nan)
        labels = likeliest(probabilities)
        for panel, rows, verdict in reversed(verdicts):
            complete = self.answered(panel)[rows]
            probabilities[rows[complete]] = verdict.probabilities[complete]
            labels[rows[complete]] = verdict.labels[complete]
        return Answer(probabilities, labels)


def scattered(parts: Sequence[tuple[np.ndarray, Answer]], rows: int) -> Answer:
    """Answers for some rows each, as one for all rows. It abstains from the rest."""
    probabilities, labels = np.full((rows, 3), np.nan), np.full(rows, np.nan)
    for asked, part in parts:
        probabilities[asked], labels[asked] = part.probabilities, part.labels
    last = parts[-1][1] if parts else Answer(probabilities, labels)
    return Answer(probabilities, labels, last.details, last.fitted, last.device)
