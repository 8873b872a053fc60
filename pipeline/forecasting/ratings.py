"""Teams' ratings, as a forecast reports them."""

from collections.abc import Collection
from copy import copy
from datetime import date

import pandas as pd
from sklearn.base import clone

from pitchcast.models.dynamic import DynamicStrength
from pitchcast.pipeline.stacking.score_grids import Adjustments, adjusted_by

COLUMNS = ["team", "league", "rank", "rating", "attack", "defence", "sd", "group"]
_PARTS = ["rating", "attack", "defence"]


def team_ratings(
    strengths: DynamicStrength, teams: Collection[str], day: date, adjustments: Adjustments = ()
) -> pd.DataFrame:
    """Those of `teams` that the fitted `strengths` rate on `day`, best first.

    `rating` is the margin of goals by which a team would beat the average of them on neutral
    ground. Only the teams of one `group` are linked by matches, so each group has its own average
    and its own `rank`.
    """
    table = strengths.ratings(day)
    table = table[table["team"].isin(teams)].astype(dict.fromkeys([*_PARTS, "sd"], float))
    table[_PARTS] -= table.groupby("group")[_PARTS].transform("mean")
    goals = adjusted_by(adjustments, table["team"], day)
    table[_PARTS] += goals[:, None] * [1, 0.5, 0.5]
    table = table.sort_values(["group", "rating", "team"], ascending=[True, False, True])
    groups = table.groupby("group")
    table = table.assign(rank=groups.cumcount() + 1, group=groups.ngroup() + 1)
    return table[COLUMNS].reset_index(drop=True)


def joint_ratings(
    model: DynamicStrength,
    played: pd.DataFrame,
    separate: pd.DataFrame,
    today: date,
    adjustments: Adjustments,
) -> pd.DataFrame:
    """The teams of several `separate` tables of ratings, rated together from all the matches."""
    leagues = separate.drop_duplicates("team").set_index("team")["league"]
    day = max(pd.Timestamp(today), played["date"].max())
    table = team_ratings(clone(model).fit(played), leagues.index, day, adjustments)
    return table.assign(league=table["team"].map(leagues))


def with_adjustments(strengths: DynamicStrength, adjustments: Adjustments) -> DynamicStrength:
    """The fitted `strengths`, with further `adjustments` to the pairings that they play."""
    return copy(strengths).set_params(adjustments=[*strengths.adjustments, *adjustments])
