"""A Bayesian model of team strengths that drift."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import Any, Self, get_args

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from pitchcast.models.cups import find_cups
from pitchcast.models.dynamic import ratings
from pitchcast.models.dynamic.adjustments import (
    Adjustment,
    adjusted_goals,
    checked_adjustments,
    warn_of_unknown_teams,
)
from pitchcast.models.dynamic.evidence import Measurements, Norms, Signal
from pitchcast.models.dynamic.match_days import days_of, match_days, pairs_of
from pitchcast.models.dynamic.outlook import FIXTURE, Outlook, TeamOutlook, outlook_dates
from pitchcast.models.dynamic.prices import (
    GOALS_PER_SUPREMACY,
    goal_rates,
    log_ratio,
    score_grid,
    supremacy_per_goal,
)
from pitchcast.models.dynamic.tuning import Constants, shipped_constants
from pitchcast.models.dynamic.world import PARTS, World, supremacy_and_pace
from pitchcast.models.forecaster import Forecaster
from pitchcast.models.outcomes import PROBABILITIES
from pitchcast.models.paired.history import CLUBS, columns_of
from pitchcast.models.settings import SettingValueError, check_settings
from pitchcast.models.threads import one_thread

_RECENT_MATCHES = 200
"""The signals of this many of the latest matches decide which level's constants are used."""

_LEAST_SHARES = {"past_odds": 0.3, "stats": 0.3, "xg": 0.05}
"""The first level is used whose signal more than this share of those matches have."""

_FIXTURES_PER_GRID = 2000


class DynamicStrength(Forecaster):
    """Attack and defence that drift, followed by a Kalman filter.

    A match has a supremacy, the log ratio of its two goal rates, and a pace, their mean log:

        supremacy = home advantage + strength(home) - strength(away) + stakes
        pace      = the competition's pace + pace(home) + pace(away)

    Strength is a sum of traits that fade at different speeds and jump between seasons. The
    result, the chances and the odds of each past match are noisy readings of both. This follows
    the state-space models of Rue and Salvesen (2000) and Koopman and Lit (2015), with normal
    readings in place of their Poisson likelihoods, so that one pass of updates is enough.

    Cup ties and promotions put all leagues, and teams that have none, on one scale. There is no
    home advantage where the column `neutral` is True.

    Args:
        signals: What is followed, where the matches have it: `goals`, `shots` (with corners and
            red cards), `xg` (with non-shot xG) and `odds`. A fixture's own odds are never used.
        adjustments: Changes to forecasts and outlooks, such as `{"team": "Arsenal", "goals": -0.3,
            "first": "2026-01-10", "last": "2026-02-28"}`. `goals` is added to the team's expected
            margin in each match. Either date may be left out. They change nothing that is learned.

    Attributes:
        level_: Whose constants are used: those for `results`, `xg`, `stats` or `past_odds`.
    """

    def __init__(
        self,
        *,
        signals: Sequence[Signal] = ("goals", "shots", "xg", "odds"),
        adjustments: Sequence[Mapping[str, Any] | Adjustment] = (),
    ) -> None:
        self.signals = signals
        self.adjustments = adjustments

    def constants(self) -> Constants:
        """The model's constants. A subclass may return others."""
        return shipped_constants()

    def fit(self, matches: pd.DataFrame) -> Self:
        self._norms = Norms()
        ordered, measured = self._measure(matches, self._norms)
        self._recent = _signals_had(measured)[-_RECENT_MATCHES:]
        self.level_ = str(_levels(self._recent)[-1])
        self.world_ = World(self.constants(), self.level_)
        return self._learn(matches, ordered, measured)

    def refit(self, matches: pd.DataFrame) -> Self:
        if not hasattr(self, "world_") or self.world_.last_day is None:
            return self.fit(matches)
        is_new = days_of(matches) > self.world_.last_day
        if self._fingerprint(matches[~is_new]) != self._learned:
            return self.fit(matches)
        ordered, measured = self._measure(matches[is_new], self._norms)
        self._recent = np.vstack([self._recent, _signals_had(measured)])[-_RECENT_MATCHES:]
        if _levels(self._recent)[-1] != self.level_ or self.constants() != self.world_.constants:
            return self.fit(matches)
        return self._learn(matches, ordered, measured)

    def forecast(self, fixtures: pd.DataFrame) -> pd.DataFrame:
        """Probabilities, expected goals, and what they are made of.

        `home_attack`, `home_defence`, `away_attack` and `away_defence` are log goal rates, and
        higher is better. In a league match they are measured from the league's average.
        `home_advantage` and `stakes` are what the ground and the table add to the log ratio of
        home to away goals. `supremacy` and `pace` give the goal rates, by `prices.goal_rates`.
        """
        check_is_fitted(self)
        parts = np.empty((len(fixtures), len(PARTS)))
        for match_day in match_days(fixtures):
            parts[match_day.rows] = self.world_.parts(match_day)
        return self._table(parts, fixtures, (team.name for team in self.world_.teams))

    @one_thread()
    def walk_forward(self, matches: pd.DataFrame, fixtures: pd.DataFrame) -> pd.DataFrame:
        """One pass through `matches`, or one for each level if their signals come or go."""
        parts = np.empty((len(fixtures), len(PARTS)))
        asked = match_days(fixtures)
        for position, world in self._worlds(matches, np.array([each.day for each in asked], int)):
            parts[asked[position].rows] = world.parts(asked[position])
        return self._table(
            parts, fixtures, pairs_of(matches).flat if self.adjustments else iter(())
        )

    def ratings(self, day: date | str | None = None) -> pd.DataFrame:
        """A row for each team that still plays, best first, as on `day` or after the last match.

        `rating` is the margin of goals by which it would beat the average team on neutral ground,
        and `sd` that figure's standard deviation. `attack` and `defence` add up to it: goals
        scored and goals prevented. `cup_only` marks a team rated without league matches, whose
        `league` is its latest cup. Only teams of one `group` are linked by matches, and each group
        has its own average and its own `rank`.
        """
        check_is_fitted(self)
        last_day = self.world_.last_day or 0
        when = last_day if day is None else int(_day_numbers([day])[0])
        if when < last_day:
            raise ValueError(
                f"The model knows matches after {day}. For an earlier day, use `rating_history`"
            )
        return ratings.ratings(self.world_, when)

    @one_thread()
    def rating_history(self, matches: pd.DataFrame, days: Collection[date | str]) -> pd.DataFrame:
        """The `ratings` on each of `days` from the matches before it, with a `date` column first.

        It takes one pass through `matches`, and leaves the model as it was.
        """
        numbers = np.unique(_day_numbers(days))
        tables = {
            pd.Timestamp(numbers[position], unit="D"): table
            for position, world in self._worlds(matches, numbers)
            if len(table := ratings.ratings(world, int(numbers[position])))
        }
        if not tables:
            return pd.DataFrame(columns=["date", *ratings.COLUMNS])
        return (
            pd.concat(tables, names=["date"])
            .sort_index()
            .reset_index("date")
            .reset_index(drop=True)
        )

    def linked(self, home: str, away: str) -> bool:
        """Whether matches, directly or through other teams, put the two on one scale."""
        check_is_fitted(self)
        return self.world_.linked(home, away)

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
        """The strengths of `teams` on each of `dates`, in one season of a league or a cup.

        The covariance holds today's uncertainty, the drift to come, and a lasting error for each
        club that no signal shows. In a cup, the clubs of one league share the doubt about its
        level. An adjustment counts for the share of `dates` that it covers.
        """
        check_is_fitted(self)
        outlook = ratings.team_outlook(self.world_, list(teams), dates, league, season)
        if not (len(teams) and self.adjustments):
            return outlook
        names, days = np.array(outlook.teams, object), _day_numbers(dates)[:, None]
        goals = adjusted_goals(checked_adjustments(self.adjustments), names, days).mean(axis=0)
        return replace(outlook, strength=outlook.strength + goals / GOALS_PER_SUPREMACY)

    @one_thread()
    def _learn(self, matches: pd.DataFrame, new: pd.DataFrame, measured: Measurements) -> Self:
        for _ in self.world_.learn(match_days(new), measured, find_cups(matches, days_of(matches))):
            pass
        self._learned = self._fingerprint(matches)
        return self

    def _worlds(self, matches: pd.DataFrame, days: np.ndarray) -> Iterator[tuple[int, World]]:
        """Each position in the sorted `days`, with what is known before that day."""
        matches, measured = self._measure(matches, Norms())
        played, numbers = match_days(matches), days_of(matches)
        cups = find_cups(matches, numbers)
        levels = _levels(_signals_had(measured))[numbers.searchsorted(days)]
        for level in np.unique(levels):
            world = World(self.constants(), level)
            learning = (match_day.day for match_day in world.learn(played, measured, cups))
            unlearned = next(learning, np.inf)
            for position in np.flatnonzero(levels == level).tolist():
                while unlearned < days[position]:
                    unlearned = next(learning, np.inf)
                yield position, world

    def _measure(self, matches: pd.DataFrame, norms: Norms) -> tuple[pd.DataFrame, Measurements]:
        if not self.signals or not set(self.signals) <= set(get_args(Signal)):
            problem = f"should be some of {', '.join(get_args(Signal))}, not {self.signals!r}"
            raise SettingValueError(type(self).__name__, "signals", problem)
        check_settings(self)
        checked_adjustments(self.adjustments)
        columns_of(matches, ["date", *CLUBS], "matches")
        matches = matches.sort_values(["date", "home_team", "away_team"], kind="stable")
        return matches, Measurements.of(matches, self.signals, norms)

    def _fingerprint(self, matches: pd.DataFrame) -> tuple[object, ...]:
        """Changes if a match is added or removed, or if one of its numbers is corrected."""
        numbers = matches.select_dtypes(["number", "bool"]).to_numpy(float, na_value=0)
        bits = np.nan_to_num(numbers).view(np.uint64)
        # Whole numbers add up exactly, in any order of rows.
        weights = 2 * np.arange(bits.shape[1], dtype=np.uint64) + np.uint64(1)
        mixed = (bits ^ bits >> np.uint64(40)) @ weights * days_of(matches).astype(np.uint64)
        return tuple(self.signals), len(matches), int(mixed.sum())

    def _table(
        self, parts: np.ndarray, fixtures: pd.DataFrame, known: Iterator[str]
    ) -> pd.DataFrame:
        if adjustments := checked_adjustments(self.adjustments):
            pairs = pairs_of(fixtures)
            warn_of_unknown_teams(adjustments, {*known, *pairs.flat})
            goals = adjusted_goals(adjustments, pairs, days_of(fixtures)[:, None])
            rate = supremacy_per_goal(*supremacy_and_pace(parts), goals @ [1, -1])
            parts[:, [PARTS.index("home"), PARTS.index("away")]] += goals * rate[:, None]
        return _columns(parts, fixtures.index)


def _day_numbers(days: Collection[date | str]) -> np.ndarray:
    return pd.to_datetime(list(days), format="ISO8601").to_numpy("datetime64[D]").astype(int)


def _signals_had(measured: Measurements) -> np.ndarray:
    return np.column_stack([measured.has_odds, measured.has_shots, measured.has_xg])


def _levels(signals_had: np.ndarray) -> np.ndarray:
    """The name of the level that suits the first 0, 1, 2 ... matches."""
    shares = pd.DataFrame(signals_had).rolling(_RECENT_MATCHES, min_periods=1).mean().to_numpy()
    is_enough = shares > list(_LEAST_SHARES.values())
    return np.append("results", np.select(list(is_enough.T), list(_LEAST_SHARES), "results"))


def _columns(parts: np.ndarray, index: pd.Index) -> pd.DataFrame:
    advantage, stakes, home, away, league_pace, home_pace, away_pace = parts.T
    supremacy, pace = supremacy_and_pace(parts)
    home_goals, away_goals = goal_rates(supremacy, pace)
    batches = np.array_split(np.array([supremacy, pace]), len(parts) // _FIXTURES_PER_GRID + 1, 1)
    probabilities = np.vstack([score_grid(*batch).outcomes() for batch in batches])
    # At the league's pace, so that a club's figures do not depend on its opponent.
    home, away = log_ratio(home, league_pace) / 2, log_ratio(away, league_pace) / 2
    columns = dict(
        zip(PROBABILITIES, probabilities.T, strict=True),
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
