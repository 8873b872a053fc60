"""A Bayesian model of club strengths that drift."""

from collections.abc import Iterator, Sequence
from typing import Self, get_args

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from pitchcast.models.dynamic.country import Country, Division
from pitchcast.models.dynamic.evidence import Measurements, Signal
from pitchcast.models.dynamic.learning import MatchDay, day_numbers, learn, match_days
from pitchcast.models.dynamic.outlook import FIXTURE, Outlook
from pitchcast.models.dynamic.prices import goal_rates, log_ratio, score_grid
from pitchcast.models.dynamic.tuning import PACE, TUNINGS, Tuning
from pitchcast.models.forecaster import Forecaster
from pitchcast.models.outcomes import PROBABILITIES
from pitchcast.models.threads import one_thread

_RECENT_MATCHES = 200
"""The signals of this many of the latest matches decide which tuning is used."""

_PARTS = ["advantage", "stakes", "home", "away", "pace", "home_pace", "away_pace"]


class DynamicStrength(Forecaster):
    """Attack and defence that drift, followed by a Kalman filter.

    A match has a supremacy, the log ratio of its two goal rates, and a pace, their mean log:

        supremacy = home advantage + strength(home) - strength(away) + stakes
        pace      = the league's pace + pace(home) + pace(away)

    Strength is a sum of traits that fade at different speeds and jump between seasons. The
    result, the chances and the odds of each past match are noisy readings of both. This follows
    the state-space models of Rue and Salvesen (2000) and Koopman and Lit (2015), with normal
    readings in place of their Poisson likelihoods, so that one pass of updates is enough.

    `signals` names what is followed, where the matches have it: `goals`, `shots` (with corners and
    red cards), `xg` and `odds`. A fixture's own odds are never used.
    """

    def __init__(self, *, signals: Sequence[Signal] = ("goals", "shots", "xg", "odds")) -> None:
        self.signals = signals

    @one_thread()
    def fit(self, matches: pd.DataFrame) -> Self:
        matches, measured = self._measure(matches)
        self.tuning_ = self.tuning_for(_richness(measured)[-1])
        self.country_ = Country((self.tuning_.supremacy, PACE))
        for _ in learn(self.country_, matches, measured, self.tuning_.weights):
            pass
        return self

    def forecast(self, fixtures: pd.DataFrame) -> pd.DataFrame:
        """Probabilities, expected goals, and what they are made of.

        `home_attack`, `home_defence`, `away_attack` and `away_defence` are log goal rates, measured
        from the league's average, and higher is better. `home_advantage` and `stakes` are what
        the ground and the table add to the log ratio of home to away goals.
        """
        check_is_fitted(self)
        return _table(_parts(self.country_, self.tuning_, fixtures, iter(())), fixtures.index)

    @one_thread()
    def walk_forward(self, matches: pd.DataFrame, fixtures: pd.DataFrame) -> pd.DataFrame:
        """One pass through `matches`, or one for each tuning if their signals come or go."""
        matches, measured = self._measure(matches)
        levels = _richness(measured)[day_numbers(matches).searchsorted(day_numbers(fixtures))]
        parts = np.empty((len(fixtures), len(_PARTS)))
        for level in np.unique(levels):
            tuning = self.tuning_for(level)
            country = Country((tuning.supremacy, PACE))
            learning = learn(country, matches, measured, tuning.weights)
            parts[levels == level] = _parts(country, tuning, fixtures[levels == level], learning)
        return _table(parts, fixtures.index)

    def outlook(self, fixtures: pd.DataFrame) -> Outlook:
        """What `pitchcast.models.season.simulate` needs to play `fixtures`, all of one season."""
        check_is_fitted(self)
        if fixtures.empty:
            none = np.zeros(0)
            return Outlook(fixtures[FIXTURE], none, np.zeros((0, 0)), none, np.zeros((0, 3)))
        tuning = self.tuning_
        pairs = fixtures[["home_team", "away_team"]].to_numpy(object)
        division = _division(self.country_, match_days(fixtures)[0]._replace(pairs=pairs))
        slots = division.slots_of(pairs)
        days = np.maximum(day_numbers(fixtures) - division.day, 0)
        strengths, paces = division.beliefs
        ahead = tuning.supremacy.ahead(strengths, slots, days)
        advantage = tuning.supremacy.level(strengths)
        supremacy = advantage + tuning.scale * (ahead.mean - advantage) + division.stakes(slots)
        pace = PACE.ahead(paces, slots, days).mean
        sides = np.eye(len(division.slots))[slots].transpose(0, 2, 1) @ [1, -1]
        covariance = tuning.doubt**2 * ahead.covariance + tuning.blind_spot**2 * sides @ sides.T
        probabilities = score_grid(supremacy, pace).outcomes()
        return Outlook(fixtures[FIXTURE], supremacy, covariance, pace, probabilities)

    def _measure(self, matches: pd.DataFrame) -> tuple[pd.DataFrame, Measurements]:
        allowed = get_args(Signal)
        if not self.signals or not set(self.signals) <= set(allowed):
            raise ValueError(
                f"DynamicStrength's signals are some of {', '.join(allowed)}, not {self.signals!r}"
            )
        matches = matches.sort_values(["date", "home_team"], kind="stable")
        return matches, Measurements.of(matches, self.signals)

    def tuning_for(self, level: str) -> Tuning:
        """The constants for a history with `results`, `stats` or `past_odds`. May be overridden."""
        return TUNINGS[level]


def _richness(measured: Measurements) -> np.ndarray:
    """The name of the tuning that suits the first 0, 1, 2 ... matches."""
    signals = pd.DataFrame(np.column_stack([measured.has_odds, measured.has_chances]))
    odds, chances = signals.rolling(_RECENT_MATCHES, min_periods=1).mean().to_numpy().T
    levels = np.select([odds > 0.3, chances > 0.3], ["past_odds", "stats"], "results")
    return np.append("results", levels)


def _division(country: Country, fixtures: MatchDay) -> Division:
    league = fixtures.league or country.league_of(fixtures.pairs.flat)
    return country.division_on(fixtures.day, league, fixtures.season, fixtures.pairs)


def _parts(
    country: Country, tuning: Tuning, fixtures: pd.DataFrame, learning: Iterator[int]
) -> np.ndarray:
    """The `_PARTS` of each fixture, once `learning` has been run up to its day."""
    parts = np.empty((len(fixtures), len(_PARTS)))
    unlearned = next(learning, np.inf)
    for match_day in match_days(fixtures):
        while unlearned < match_day.day:
            unlearned = next(learning, np.inf)
        division = _division(country, match_day)
        slots = division.slots_of(match_day.pairs)
        axis, (strengths, paces) = tuning.supremacy, division.beliefs
        grounds = tuning.scale * axis.club_totals(strengths, away_sign=1)[slots].sum(axis=1)
        parts[match_day.rows] = np.column_stack(
            [
                axis.level(strengths) + grounds,
                division.stakes(slots),
                tuning.scale * axis.club_totals(strengths, away_sign=-1)[slots],
                np.full(len(slots), PACE.level(paces)),
                PACE.club_totals(paces, away_sign=1)[slots],
            ]
        )
    return parts


def _table(parts: np.ndarray, index: pd.Index) -> pd.DataFrame:
    advantage, stakes, home, away, league_pace, home_pace, away_pace = parts.T
    supremacy, pace = advantage + stakes + home - away, league_pace + home_pace + away_pace
    home_goals, away_goals = goal_rates(supremacy, pace)
    # At the league's pace, so that a club's figures do not depend on its opponent.
    home, away = log_ratio(home, league_pace) / 2, log_ratio(away, league_pace) / 2
    return pd.DataFrame(score_grid(supremacy, pace).outcomes(), index, PROBABILITIES).assign(
        home_expected_goals=home_goals,
        away_expected_goals=away_goals,
        home_attack=home + home_pace,
        home_defence=home - home_pace,
        away_attack=away + away_pace,
        away_defence=away - away_pace,
        home_advantage=log_ratio(advantage, league_pace),
        stakes=log_ratio(stakes, league_pace),
    )
