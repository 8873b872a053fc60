"""What is believed about the rest of a season."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

FIXTURE = ["date", "home_team", "away_team"]

_MOST_DATES = 8
_DAYS_APART = 30


@dataclass(frozen=True, eq=False)
class TeamOutlook:
    """Teams' uncertain strengths on a few dates, from which any pairing can be played.

    For teams i and j, with i at home unless the ground is neutral:

        supremacy = strength[i] - strength[j] + advantage[i] + advantage[j] + error[i] - error[j]
        pace      = pace[i] + pace[j]

    The errors are jointly normal, over dates and teams. Only differences between teams matter.
    """

    teams: tuple[str, ...]
    dates: pd.DatetimeIndex
    strength: np.ndarray
    """Shape (teams,), as known on the first date."""
    advantage: np.ndarray
    """Each team's part of the home advantage in its matches, whichever side it is: (teams,)."""
    pace: np.ndarray
    """Each team's part of the pace of its matches: (teams,)."""
    covariance: np.ndarray
    """Of the errors, ordered by date and then by team: (dates * teams, dates * teams)."""


@dataclass(frozen=True, eq=False)
class Outlook:
    """Forecasts of some fixtures, and the strengths that make their results move together."""

    forecasts: pd.DataFrame
    """`date`, `home_team`, `away_team`, three probabilities and each side's expected goals."""
    teams: TeamOutlook

    def of(self, fixtures: pd.DataFrame) -> pd.DataFrame:
        """The forecasts of some of the fixtures, in the order given."""
        keys = self.forecasts[FIXTURE].itertuples(index=False)
        known = {key: row for row, key in enumerate(keys)}
        try:
            rows = [known[key] for key in fixtures.reindex(columns=FIXTURE).itertuples(index=False)]
        except KeyError as error:
            date, home, away = error.args[0]
            raise ValueError(f"The outlook does not cover {home} v {away} on {date}") from error
        return self.forecasts.iloc[rows]


def outlook_dates(first: pd.Timestamp, last: pd.Timestamp) -> pd.DatetimeIndex:
    """The middles of equal periods, of a month or more, that together run from first to last.

    Strengths are held fixed within a period, so that cost does not grow with the fixtures.
    """
    periods = int(np.clip((last - first).days // _DAYS_APART, 1, _MOST_DATES))
    return pd.date_range(first, last, periods=2 * periods + 1)[1::2].normalize()
