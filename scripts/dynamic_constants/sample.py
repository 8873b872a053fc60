"""Matches read once, to be walked through under many sets of constants."""

import numpy as np
import pandas as pd

from pitchcast.models.cups import find_cups
from pitchcast.models.dynamic.evidence import Measurements, Norms, Signal
from pitchcast.models.dynamic.match_days import days_of, match_days
from pitchcast.models.dynamic.tuning import Constants
from pitchcast.models.dynamic.world import PARTS, World, supremacy_and_pace

_DAYS_INTO_ROUND = np.array([3, 0, 1, 2, 0, 1, 2])
"""From Monday to Sunday. Rounds run from Friday to Monday and from Tuesday to Thursday."""


class Sample:
    """Each round is treated as one day, which halves the steps of a pass and reveals nothing."""

    def __init__(
        self,
        matches: pd.DataFrame,
        level: str,
        signals: list[Signal],
        is_scored: pd.Series | None = None,
    ) -> None:
        matches = matches.sort_values(["date", "home_team", "away_team"], kind="stable")
        self.level = level
        self._is_scored = np.full(
            len(matches), True if is_scored is None else is_scored[matches.index]
        )
        self.scored = matches[self._is_scored]
        self.measured = Measurements.of(matches, signals, Norms())
        early = pd.to_timedelta(_DAYS_INTO_ROUND[matches["date"].dt.day_of_week], "D")
        self.days = match_days(matches.assign(date=matches["date"] - early))
        self.cups = find_cups(matches, days_of(matches))

    def walk(self, constants: Constants) -> tuple[np.ndarray, np.ndarray]:
        """The supremacy and pace that are forecast for each scored match, from earlier rounds."""
        world, parts = World(constants, self.level), np.empty((len(self._is_scored), len(PARTS)))
        for match_day in world.learn(self.days, self.measured, self.cups):
            if self._is_scored[match_day.rows].any():
                parts[match_day.rows] = world.parts(match_day)
        return supremacy_and_pace(parts[self._is_scored])
