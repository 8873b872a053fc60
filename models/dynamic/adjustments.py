"""A user's own changes to a club's strength, each for a span of dates."""

import warnings
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from difflib import get_close_matches
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from pitchcast.models.settings import SettingValueError

MOST_GOALS = 5


class Adjustment(BaseModel):
    """`team` does better by `goals` of margin a match, from `first` to `last` inclusive."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    team: str
    goals: float = Field(ge=-MOST_GOALS, le=MOST_GOALS, strict=True)
    first: date = date.min
    last: date = date.max


def checked_adjustments(given: Sequence[Adjustment | Mapping[str, Any]]) -> list[Adjustment]:
    adjustments = []
    for number, each in enumerate(given, start=1):
        try:
            adjustment = Adjustment.model_validate(each)
        except ValidationError as error:
            first = error.errors()[-1]
            fault = f"'{first['loc'][0]}': {first['msg'].lower()}"
        else:
            adjustments.append(adjustment)
            if adjustment.first <= adjustment.last:
                continue
            fault = f"'last' on {adjustment.last}, before 'first' on {adjustment.first}"
        problem = (
            f"should each hold team, goals and perhaps first and last. Number {number} has {fault}"
        )
        raise SettingValueError("DynamicStrength", "adjustments", problem)
    return adjustments


def adjusted_goals(
    adjustments: list[Adjustment], teams: np.ndarray, days: np.ndarray
) -> np.ndarray:
    """The change in margin for each of `teams` on each of `days`, broadcast together."""
    dates = days.astype("datetime64[D]")
    goals = np.zeros(np.broadcast_shapes(teams.shape, days.shape))
    for each in adjustments:
        in_span = (dates >= np.datetime64(each.first)) & (dates <= np.datetime64(each.last))
        goals += each.goals * (in_span & (teams == each.team))
    return goals


def warn_of_unknown_teams(adjustments: list[Adjustment], known: Collection[str]) -> None:
    for name in dict.fromkeys(each.team for each in adjustments if each.team not in known):
        hint = "".join(f" Did you mean '{near}'?" for near in get_close_matches(name, known, n=1))
        message = f"'{name}' is in no match or fixture, so its adjustment does nothing.{hint}"
        warnings.warn(message, stacklevel=4)
