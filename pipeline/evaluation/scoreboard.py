"""Every forecast of a played match with its scores, and the views that comparisons take of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from pitchcast.models.baselines import BASELINES
from pitchcast.models.outcomes import OUTCOMES, PROBABILITIES
from pitchcast.pipeline.evaluation.scores import Estimate, match_scores

SCORES = ["accuracy", "rps", "log_loss", "brier"]
_LABELS = {letter: label for label, letter in OUTCOMES.items()}


@dataclass(frozen=True)
class Scoreboard:
    rows: pd.DataFrame
    """Predictions with a column for each score, indexed by match."""

    @classmethod
    def of(cls, predictions: pd.DataFrame) -> Self:
        rows = predictions[predictions["actual"].notna()]
        labels, truth = (
            rows[name].map(_LABELS).to_numpy(float) for name in ("predicted", "actual")
        )
        scores = match_scores(rows[PROBABILITIES].to_numpy(), labels, truth)
        scores["log_loss"] = np.where(rows["model"].isin(BASELINES), np.nan, scores["log_loss"])
        return cls(rows.assign(**scores).rename_axis("match"))

    @cached_property
    def test(self) -> pd.DataFrame:
        return self.rows[self.rows["split"] == "test"]

    @cached_property
    def models(self) -> list[str]:
        """Those with test forecasts, the ensemble first."""
        return sorted(self.test["model"].unique(), key=lambda name: name != "ensemble")

    def forecasts_of(self, model: str) -> pd.DataFrame:
        return self.test[self.test["model"] == model]

    def metrics(self) -> pd.DataFrame:
        """`metrics.csv`."""
        groups = self.rows.groupby(["model", "split", "seed"], sort=False)
        return (
            groups[SCORES].mean().assign(matches=groups.size())[["matches", *SCORES]].reset_index()
        )

    @cached_property
    def by_match(self) -> pd.DataFrame:
        """Test scores as columns of (score, model), each the mean over seeds."""
        return self.test.groupby(["match", "model"])[SCORES].mean().unstack()

    @cached_property
    def seasons(self) -> pd.Series:
        return self.test.groupby("match")["season"].first()

    def differences(self, score: str, model: str, rival: str) -> pd.Series:
        """The model's score minus the rival's on each match; NaN unless both forecast it."""
        return self.by_match[score, model] - self.by_match[score, rival]

    def paired(self, score: str, model: str, rival: str) -> Estimate:
        return Estimate.of(self.differences(score, model, rival))
