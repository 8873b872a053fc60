"""What each match says about supremacy and pace."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from pitchcast.models.dynamic.prices import implied_supremacy_and_pace
from pitchcast.models.dynamic.tuning import RHO


def read_evidence(matches: pd.DataFrame, signals: Collection[str]) -> np.ndarray:
    """Shape (axes, matches, sources)."""

    def columns(*names: str) -> np.ndarray:
        return matches.reindex(columns=list(names)).to_numpy(float)

    values = np.full((2, len(matches), 3), np.nan)
    if "goals" in signals:
        home, away = columns("home_goals", "away_goals").T
        values[:, :, 0] = np.clip(home - away, -4, 4) / 1.35, (home + away) / 2.7 - 0.75
    if "odds" in signals:
        closing = columns("closing_home", "closing_draw", "closing_away")
        odds = np.where(np.isnan(closing), columns("odds_home", "odds_draw", "odds_away"), closing)
        totals = columns("odds_over_2_5", "odds_under_2_5")
        values[:, :, 2] = implied_supremacy_and_pace(odds, totals, RHO).T
    return values
