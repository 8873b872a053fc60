"""Random scores, which move together because teams' strengths are uncertain."""

import numpy as np
import pandas as pd
from scipy.special import ndtr

from pitchcast.models.dynamic.outlook import TeamOutlook
from pitchcast.models.dynamic.prices import RHO, goal_rates, log_ratio
from pitchcast.models.goals.grid import GOALS, ScoreGrid
from pitchcast.models.outcomes import PROBABILITIES

_TICKETS = 4096
"""A fixture's score is drawn from this many equally likely tickets."""

_GRIDS_AT_ONCE = 1000
_FASTEST_RATE = 12

_SCORES = np.indices((len(GOALS), len(GOALS)), np.int8).reshape(2, -1)
_MARGINS = _SCORES[0] - _SCORES[1]
_BY_MARGIN = np.lexsort([np.sign(_MARGINS) * _SCORES.sum(axis=0), _MARGINS])
_SCORES = _SCORES[:, _BY_MARGIN]


class Scorer:
    """Draws the goals of many simulations at once.

    `forecasts` has a row for each listed fixture: `date`, the teams, the probabilities and
    `home_expected_goals` and `away_expected_goals`. Their scores follow those forecasts, and are
    tied together by a Gaussian copula on the errors in `outlook`. Other pairings get Poisson goals
    from `outlook` alone. `teams` gives the numbering, and may hold teams with nothing to play.
    """

    def __init__(
        self,
        outlook: TeamOutlook,
        teams: tuple[str, ...],
        forecasts: pd.DataFrame,
        rng: np.random.Generator,
    ) -> None:
        self._outlook, self._rng = outlook, rng
        names = pd.Index(outlook.teams)
        self._numbers = names.get_indexer(teams)
        variances, directions = np.linalg.eigh(outlook.covariance)
        # The symmetric root is unique, so a seed means the same seasons with any eigensolver.
        self._root = ((directions * np.sqrt(variances.clip(0))) @ directions.T).astype(np.float32)

        days = forecasts["date"].to_numpy("datetime64[D]")[:, None]
        waits = np.abs(days - outlook.dates.to_numpy("datetime64[D]"))
        start = len(names) * waits.argmin(axis=1) if waits.size else 0
        self._sides = [start + names.get_indexer(forecasts[f"{s}_team"]) for s in ("home", "away")]
        self.rates = forecasts[["home_expected_goals", "away_expected_goals"]].to_numpy(float)
        """The listed fixtures' expected goals: shape (fixtures, 2)."""
        slope = _slope(*self.rates.T)
        spread = np.sqrt(1 + slope**2 * self._variance(*self._sides))
        self._weights = np.array([slope / spread, 1 / spread], np.float32)[..., None]
        self._tickets = _tickets(self.rates, forecasts[PROBABILITIES].to_numpy(float), rng)

    def start(self, simulations: int) -> np.ndarray:
        """Draw new strengths, and the listed fixtures' goals: shape (2, fixtures, simulations)."""
        rng, (home, away) = self._rng, self._sides
        self._errors = self._root @ rng.standard_normal((len(self._root), simulations), np.float32)
        luck = rng.standard_normal((len(home), simulations), np.float32)
        lead = self._weights[0] * (self._errors[home] - self._errors[away])
        picks = (ndtr(lead + self._weights[1] * luck) * _TICKETS).astype(np.int32)
        picks = np.minimum(picks, _TICKETS - 1) + _TICKETS * np.arange(len(home))[:, None]
        return _SCORES.take(self._tickets.take(picks), axis=1)

    def open_rates(self, home: np.ndarray, away: np.ndarray, venue: np.ndarray) -> np.ndarray:
        """Goal rates, shape (2, matches, simulations), of pairings that vary by simulation.

        `venue` is 1 where `home` is at home, -1 where `away` is, and 0 on neutral ground. The
        strengths are those of the outlook's last date.
        """
        outlook, home, away = self._outlook, self._numbers[home], self._numbers[away]
        last = len(self._root) - len(outlook.teams)
        supremacy = outlook.strength[home] - outlook.strength[away]
        supremacy += venue * (outlook.advantage[home] + outlook.advantage[away])
        pace = outlook.pace[home] + outlook.pace[away]
        # Errors pull a match towards evens, which the forecast supremacy already allows for.
        slope = _slope(*goal_rates(supremacy, pace))
        supremacy *= np.sqrt(1 + slope**2 * self._variance(last + home, last + away))
        supremacy += np.take_along_axis(self._errors, last + home, axis=0)
        supremacy -= np.take_along_axis(self._errors, last + away, axis=0)
        return np.minimum(goal_rates(supremacy, pace), _FASTEST_RATE)

    def goals(self, rates: np.ndarray) -> np.ndarray:
        """Scores at `rates`, shape (2, ...), with Dixon and Coles's extra 0-0 and 1-1 draws."""
        goals = self._rng.poisson(rates).astype(np.int8)
        home, away = goals
        chance = -RHO * np.where(home > away, rates[1], rates[0])
        levelled = (home + away == 1) & (self._rng.random(home.shape) < chance)
        home[levelled] = away[levelled]
        return goals

    def _variance(self, home: np.ndarray, away: np.ndarray) -> np.ndarray:
        covariance = self._outlook.covariance
        return covariance[home, home] + covariance[away, away] - 2 * covariance[home, away]


def _slope(home_rate: np.ndarray, away_rate: np.ndarray) -> np.ndarray:
    """How many of its standard deviations the margin moves for each unit of supremacy."""
    pace = np.log(home_rate * away_rate) / 2
    return log_ratio(np.sqrt(home_rate + away_rate) / 2, pace)


def _tickets(rates: np.ndarray, probabilities: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each fixture's tickets in turn, as columns of `_SCORES`, in order of margin."""
    if not (probabilities >= 0).all():
        raise ValueError(f"Wanted three probabilities for each of {len(rates)} fixtures")
    tickets = np.empty((len(rates), _TICKETS), np.int16)
    for first in range(0, len(rates), _GRIDS_AT_ONCE):
        rows = slice(first, first + _GRIDS_AT_ONCE)
        grid = ScoreGrid.poisson(rates[rows, 0], rates[rows, 1], RHO)
        grid = grid.with_outcomes(probabilities[rows])
        cumulative = grid.probabilities.reshape(-1, len(_BY_MARGIN))[:, _BY_MARGIN].cumsum(axis=1)
        # Rounding at a random point keeps the share of rare scores unbiased.
        offsets = rng.uniform(1e-6, 1 - 1e-6, (len(cumulative), 1))
        ends = (cumulative / cumulative[:, -1:] * _TICKETS + offsets).astype(int)
        cells = np.tile(np.arange(len(_BY_MARGIN), dtype=np.int16), len(ends))
        tickets[rows] = cells.repeat(np.diff(ends, prepend=0).ravel()).reshape(-1, _TICKETS)
    return tickets.ravel()
