"""A Bayesian model of club strengths that drift."""

from collections.abc import Collection, Iterator, Sequence
from typing import Self, get_args

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from pitchcast.models.dynamic.country import Country, Division
from pitchcast.models.dynamic.evidence import Measurements, Norms, Signal
from pitchcast.models.dynamic.learning import MatchDay, day_numbers, learn, match_days, pairs_of
from pitchcast.models.dynamic.outlook import FIXTURE, Outlook, TeamOutlook, outlook_dates
from pitchcast.models.dynamic.prices import goal_rates, log_ratio, score_grid
from pitchcast.models.dynamic.tuning import PACE, TUNINGS, Tuning
from pitchcast.models.forecaster import Forecaster
from pitchcast.models.outcomes import PROBABILITIES
from pitchcast.models.settings import SettingValueError, check_settings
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

    def fit(self, matches: pd.DataFrame) -> Self:
        self._norms = Norms()
        ordered, measured = self._measure(matches, self._norms)
        self._recent = _signals_had(measured)[-_RECENT_MATCHES:]
        self.tuning_ = self.tuning_for(_richness(self._recent)[-1])
        self.country_ = Country((self.tuning_.supremacy, PACE))
        return self._learn(matches, ordered, measured)

    def refit(self, matches: pd.DataFrame) -> Self:
        if not hasattr(self, "country_"):
            return self.fit(matches)
        is_new = day_numbers(matches) > self._last_day
        if self._fingerprint(matches[~is_new]) != self._learned:
            return self.fit(matches)
        ordered, measured = self._measure(matches[is_new], self._norms)
        self._recent = np.vstack([self._recent, _signals_had(measured)])[-_RECENT_MATCHES:]
        if self.tuning_for(_richness(self._recent)[-1]) != self.tuning_:
            return self.fit(matches)
        return self._learn(matches, ordered, measured)

    @one_thread()
    def _learn(self, matches: pd.DataFrame, new: pd.DataFrame, measured: Measurements) -> Self:
        for _ in learn(self.country_, new, measured, self.tuning_.weights):
            pass
        self._last_day = day_numbers(matches).max(initial=np.iinfo(int).min)
        self._learned = self._fingerprint(matches)
        return self

    def _fingerprint(self, matches: pd.DataFrame) -> tuple[object, ...]:
        """Changes if a match is added or removed, or if one of its numbers is corrected."""
        numbers = matches.select_dtypes(["number", "bool"]).to_numpy(float, na_value=0)
        bits = np.nan_to_num(numbers).view(np.uint64)
        # Whole numbers add up exactly, in any order of rows.
        mixed = (bits ^ bits >> np.uint64(40)).sum(axis=1) * day_numbers(matches).astype(np.uint64)
        return tuple(self.signals), len(matches), int(mixed.sum())

    def forecast(self, fixtures: pd.DataFrame) -> pd.DataFrame:
        """Probabilities, expected goals, and what they are made of.

        `home_attack`, `home_defence`, `away_attack` and `away_defence` are log goal rates, measured
        from the league's average, and higher is better. `home_advantage` and `stakes` are what
        the ground and the table add to the log ratio of home to away goals. `supremacy` and
        `pace` give the goal rates, through `prices.goal_rates`.
        """
        check_is_fitted(self)
        return _table(_parts(self.country_, self.tuning_, fixtures, iter(())), fixtures.index)

    @one_thread()
    def walk_forward(self, matches: pd.DataFrame, fixtures: pd.DataFrame) -> pd.DataFrame:
        """One pass through `matches`, or one for each tuning if their signals come or go."""
        matches, measured = self._measure(matches, Norms())
        levels = _richness(_signals_had(measured))[
            day_numbers(matches).searchsorted(day_numbers(fixtures))
        ]
        parts = np.empty((len(fixtures), len(_PARTS)))
        for level in np.unique(levels):
            tuning = self.tuning_for(level)
            country = Country((tuning.supremacy, PACE))
            learning = learn(country, matches, measured, tuning.weights)
            parts[levels == level] = _parts(country, tuning, fixtures[levels == level], learning)
        return _table(parts, fixtures.index)

    def outlook(self, fixtures: pd.DataFrame) -> Outlook:
        """What `pitchcast.models.season.simulate` needs to play `fixtures`, all of one season."""
        first, last = fixtures["date"].min(), fixtures["date"].max()
        dates = outlook_dates(first, last) if len(fixtures) else pd.DatetimeIndex([])
        named = next(iter(match_days(fixtures)), None)
        league, season = (named.league, named.season) if named else (None, None)
        teams = self.team_outlook(np.unique(pairs_of(fixtures)), dates, league, season)
        forecasts = self.forecast(fixtures)
        return Outlook(forecasts.assign(**{key: fixtures[key] for key in FIXTURE}), teams)

    def team_outlook(
        self,
        teams: Collection[str],
        dates: pd.DatetimeIndex,
        league: str | None = None,
        season: str | None = None,
    ) -> TeamOutlook:
        """The strengths of `teams` on each of `dates`, which lie in one season of `league`.

        The covariance holds today's uncertainty, the drift to come, and a lasting error for each
        team that no signal shows.
        """
        check_is_fitted(self)
        if not len(teams):
            return TeamOutlook((), dates, *np.zeros((3, 0)), np.zeros((0, 0)))
        tuning, axis = self.tuning_, self.tuning_.supremacy
        days, names = dates.to_numpy("datetime64[D]").astype(int), np.array(list(teams), object)
        division = _division(self.country_, MatchDay(int(days[0]), league, season, days, names))
        slots = np.array([division.slots[team] for team in teams])
        strengths, paces = division.beliefs
        waits = np.maximum(days - division.day, 0).repeat(len(slots))
        drifting = axis.ahead(strengths, np.tile(slots, len(days)), waits).covariance
        lasting = np.tile(np.eye(len(slots)), (len(days), len(days)))
        return TeamOutlook(
            tuple(teams),
            dates,
            strength=tuning.scale * axis.club_totals(strengths, away_sign=-1)[slots],
            advantage=axis.level(strengths) / 2
            + tuning.scale * axis.club_totals(strengths, away_sign=1)[slots],
            pace=PACE.level(paces) / 2 + PACE.club_totals(paces, away_sign=1)[slots],
            covariance=tuning.doubt**2 * drifting + tuning.blind_spot**2 * lasting,
        )

    def _measure(self, matches: pd.DataFrame, norms: Norms) -> tuple[pd.DataFrame, Measurements]:
        if not self.signals or not set(self.signals) <= set(get_args(Signal)):
            problem = f"should be some of {', '.join(get_args(Signal))}, not {self.signals!r}"
            raise SettingValueError(type(self).__name__, "signals", problem)
        check_settings(self)
        matches = matches.sort_values(["date", "home_team"], kind="stable")
        return matches, Measurements.of(matches, self.signals, norms)

    def tuning_for(self, level: str) -> Tuning:
        """The constants for a history with `results`, `stats` or `past_odds`. May be overridden."""
        return TUNINGS[level]


def _signals_had(measured: Measurements) -> np.ndarray:
    return np.column_stack([measured.has_odds, measured.has_chances])


def _richness(signals_had: np.ndarray) -> np.ndarray:
    """The name of the tuning that suits the first 0, 1, 2 ... matches."""
    signals = pd.DataFrame(signals_had)
    odds, chances = signals.rolling(_RECENT_MATCHES, min_periods=1).mean().to_numpy().T
    levels = np.select([odds > 0.3, chances > 0.3], ["past_odds", "stats"], "results")
    return np.append("results", levels)


def _division(country: Country, fixtures: MatchDay) -> Division:
    league = fixtures.league or country.league_of(fixtures.pairs.flat)
    return country.division_on(fixtures.day, league, fixtures.season, fixtures.pairs)


def _placeable(days: list[MatchDay]) -> Iterator[MatchDay]:
    """A fixture that names no league stands alone, since its own clubs decide where it belongs."""
    for day in days:
        if day.league:
            yield day
        else:
            for row in range(len(day.rows)):
                yield day._replace(rows=day.rows[[row]], pairs=day.pairs[[row]])


def _parts(
    country: Country, tuning: Tuning, fixtures: pd.DataFrame, learning: Iterator[int]
) -> np.ndarray:
    """The `_PARTS` of each fixture, once `learning` has been run up to its day."""
    parts = np.empty((len(fixtures), len(_PARTS)))
    unlearned = next(learning, np.inf)
    for match_day in _placeable(match_days(fixtures)):
        while unlearned < match_day.day:
            unlearned = next(learning, np.inf)
        division = _division(country, match_day)
        slots = division.slots_of(match_day.pairs)
        axis, (strengths, paces) = tuning.supremacy, division.beliefs
        grounds = tuning.scale * axis.club_totals(strengths, away_sign=1)[slots].sum(axis=1)
        parts[match_day.rows] = np.column_stack(
            [
                axis.level(strengths) + grounds,
                division.table.stakes(slots),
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
    columns = dict(
        zip(PROBABILITIES, score_grid(supremacy, pace).outcomes().T, strict=True),
        home_expected_goals=home_goals,
        away_expected_goals=away_goals,
        home_attack=home + home_pace,
        home_defence=home - home_pace,
        away_attack=away + away_pace,
        away_defence=away - away_pace,
        home_advantage=log_ratio(advantage, league_pace),
        stakes=log_ratio(stakes, league_pace),
        supremacy=supremacy,
        pace=pace,
    )
    return pd.DataFrame(np.column_stack(list(columns.values())), index, list(columns))
