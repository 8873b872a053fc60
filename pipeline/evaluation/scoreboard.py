"""Every forecast of a played match with its scores, and the views that comparisons take of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from pitchcast.models.baselines import BASELINES
from pitchcast.models.outcomes import OUTCOMES, PROBABILITIES
from pitchcast.models.scores import match_scores
from pitchcast.pipeline.evaluation.intervals import Estimate

SCORES = ["accuracy", "rps", "log_loss", "brier"]
_LABELS = {letter: label for label, letter in OUTCOMES.items()}


@dataclass(frozen=True)
class Scoreboard:
    rows: pd.DataFrame
    """Predictions with a column for each score, indexed by match."""
    random: frozenset[str] = frozenset()
    """Models that depend on their seed. With only one seed, they get no interval."""

    @classmethod
    def of(cls, predictions: pd.DataFrame, random: frozenset[str] = frozenset()) -> Self:
        rows = predictions[predictions["actual"].notna()]
        labels, truth = (
            rows[name].map(_LABELS).to_numpy(float) for name in ("predicted", "actual")
        )
        scores = match_scores(rows[PROBABILITIES].to_numpy(), labels, truth)
        scores["log_loss"] = np.where(rows["model"].isin(BASELINES), np.nan, scores["log_loss"])
        return cls(rows.assign(**scores).rename_axis("match"), random)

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

    @cached_property
    def _by_seed(self) -> dict[str, pd.DataFrame]:
        matches = self.test.index.unique().sort_values()
        return {
            model: own.pivot(columns="seed", values=SCORES).reindex(matches)
            for model, own in self.test.groupby("model")
        }

    def by_seed(self, score: str, model: str) -> pd.DataFrame:
        """The model's test scores, with a row for each match and a column for each seed."""
        return self._by_seed[model][score]

    def lacks_seeds(self, *models: str) -> bool:
        return any(
            name in self.random and self.by_seed("rps", name).shape[1] < 2 for name in models
        )

    def paired(
        self, score: str, model: str, rival: str, matches: pd.Index | None = None
    ) -> Estimate:
        """The model's mean score minus the rival's, on the test `matches` that both forecast."""
        ours, theirs = (self.by_seed(score, name) for name in (model, rival))
        if matches is not None:
            ours, theirs = ours.loc[matches], theirs.loc[matches]
        found = Estimate.difference(ours, theirs)
        return found.without_interval() if self.lacks_seeds(model, rival) else found
