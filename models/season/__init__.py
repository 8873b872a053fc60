"""The rest of a season or a tournament, played many times.

`simulate` plays one table. `play` takes a `Plan` of any number of tables and knockout rounds.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pitchcast.models.competition import TABLE, TEAMS, Matches, Plan, RoundRobin, Slot, TieBreak
from pitchcast.models.dynamic.outlook import Outlook
from pitchcast.models.outcomes import PROBABILITIES
from pitchcast.models.season.simulation import SeasonOdds, play

__all__ = ["Plan", "SeasonOdds", "TieBreak", "play", "simulate"]


def simulate(
    outlook: Outlook,
    played: pd.DataFrame,
    fixtures: pd.DataFrame,
    *,
    seasons: int = 10_000,
    seed: int = 0,
    tie_breaks: Sequence[TieBreak] = ("goal_difference", "goals_for"),
    deductions: Mapping[str, float] | None = None,
    probabilities: ArrayLike | None = None,
) -> SeasonOdds:
    """Add `fixtures` to the results in `played`, `seasons` times over.

    Each season draws one path of every club's strength from `outlook`, then every score. With
    `probabilities` (home, draw, away for each fixture), outcomes occur that often on average.

    Clubs are ranked by points less `deductions`, then by `tie_breaks`, then by lot.
    `head_to_head` is points, then goal difference, in the matches among the clubs still level.
    """
    sides = ["home_team", "away_team"]
    names = np.vstack([table.reindex(columns=sides).to_numpy(str) for table in (played, fixtures)])
    clubs, pairs = np.unique(names, return_inverse=True)
    deducted = pd.Series(deductions, dtype=np.float32)
    if len(strangers := deducted.index.difference(clubs)):
        raise ValueError(f"Points are deducted from clubs with no match: {', '.join(strangers)}")
    forecasts = outlook.of(fixtures).copy()
    if probabilities is not None:
        if np.shape(probabilities) != (len(fixtures), 3):
            raise ValueError(f"Wanted three probabilities for each of {len(fixtures)} fixtures")
        forecasts[PROBABILITIES] = np.asarray(probabilities, float)
    results = played.reindex(columns=["home_goals", "away_goals"]).to_numpy(int)
    table = RoundRobin(
        name=TABLE,
        stage="league",
        entrants=tuple(Slot(TEAMS, club) for club in range(len(clubs))),
        tie_breaks=tuple(tie_breaks),
        rows=tuple(range(len(pairs))),
        known=tuple(range(len(clubs))),
    )
    plan = Plan(
        tuple(clubs.tolist()),
        (table,),
        Matches(pairs, np.vstack([results, np.full((len(fixtures), 2), -1)])),
        deducted.reindex(clubs, fill_value=0).to_numpy(),
    )
    return play(plan, outlook.teams, forecasts, simulations=seasons, seed=seed)
