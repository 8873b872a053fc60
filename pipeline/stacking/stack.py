"""A stacked ensemble of classifiers, networks and forecasters, which is itself a forecaster."""

import operator
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy, deepcopy
from datetime import date
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar, cast

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from pitchcast.models.dynamic.adjustments import checked_adjustments
from pitchcast.models.forecaster import Forecaster
from pitchcast.models.goals.grid import ScoreGrid
from pitchcast.models.outcomes import PROBABILITIES
from pitchcast.pipeline.config.features import FeatureSettings
from pitchcast.pipeline.config.learning import SplitSettings
from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.matches.clubs import clubs_in, find_club
from pitchcast.pipeline.matches.schema import KEYS
from pitchcast.pipeline.stacking import saving
from pitchcast.pipeline.stacking.blueprints import blueprint_of, parameters_of
from pitchcast.pipeline.stacking.members import Blueprint, JobMap, in_this_process
from pitchcast.pipeline.stacking.predictions import Merged, Predictions, tabulate
from pitchcast.pipeline.stacking.reading import checked_matches, with_newer
from pitchcast.pipeline.stacking.score_grids import (
    Adjustments,
    ensemble_grid,
    margin_changes,
    with_margins_moved,
)
from pitchcast.pipeline.stacking.state import SeasonModels, StackState, walk_stack
from pitchcast.pipeline.stacking.typed_fixtures import FixtureReader

Fitted = TypeVar("Fitted", bound=Forecaster)

_DAY = pd.Timedelta(days=1)
_LONGEST_BREAK = pd.Timedelta(days=120)


class StaleResultsWarning(UserWarning):
    """The fixtures come long after the last result that the stack knows."""


class MissingMemberWarning(UserWarning):
    """A classifier has no earlier season to train on, so the ensemble does without it."""


class Stack(Forecaster):
    """Members forecast each match, and a meta-learner combines their forecasts.

    Forecasters learn from every result. Classifiers and the meta-learner are trained between
    seasons, the meta-learner only on forecasts that the members made from earlier matches. So
    `fit` and `forecast`, `update`, `walk_forward` and a run give a fixture the same probabilities
    from the same matches.

    Args:
        members: By name, any mix of classifiers, Keras networks, forecasters and built-ins' names.
            They are copied, and never fitted themselves. By default, the dynamic model alone.
        meta: A classifier. By default `OpinionPool()`, which starts by trusting the first member.
        features: Keys of a config's `features`, over defaults that need only scores: Elo, recent
            goals, form, rank and rest. `ratings` may hold forecasters, and `custom` functions.
        folds: Keys of a config's `split`. By default everything is trained again before each
            season, the meta-learner on the last eight.
        member_features: For a classifier's name, the features that it sees. By default, all.
        club_sequences: Members whose windows hold the two clubs' own matches, not the league's.
        meta_inputs: `probabilities` or `labels`.
        passthrough: Features that the meta-learner sees too.
        meta_target: `results`, or `odds` to learn towards earlier matches' closing odds.
        information: `results`, `stats`, `past_odds` or `odds`: the most that may be used.
        league: The league to forecast. Other leagues' matches then only inform the forecasters and
            the clubs' records. By default, all are forecast.
        aliases: Further spellings of clubs.
        random_state: Added to each model's own seed.
        device: `auto`, `cpu` or `gpu`, for networks.
        map: Runs the fits, like the built-in `map`: an executor's, for example.

    Attributes:
        members_: Each member's fitted estimator. Classifiers have `feature_names_in_`, and are
            absent until there is an earlier season to train them on.
        meta_: The fitted meta-learner, or None while the ensemble is the members' mean.
        matches_: The match table, as it was read.
        last_result_: The date of the latest result that the stack knows.
    """

    may_abstain: ClassVar[bool] = True

    _state: StackState
    _reader: FixtureReader

    def __init__(
        self,
        members: Mapping[str, Any] | None = None,
        meta: Any = None,
        features: Mapping[str, Any] | FeatureSettings | None = None,
        folds: Mapping[str, Any] | SplitSettings | None = None,
        *,
        member_features: Mapping[str, Sequence[str]] | None = None,
        club_sequences: Sequence[str] = (),
        meta_inputs: str = "probabilities",
        passthrough: Sequence[str] = (),
        meta_target: str = "results",
        information: str = "past_odds",
        league: str | None = None,
        aliases: Mapping[str, str] | None = None,
        random_state: int = 0,
        device: str = "auto",
        map: Callable[..., Iterable[Any]] | None = None,
    ) -> None:
        self.members = members
        self.meta = meta
        self.features = features
        self.folds = folds
        self.member_features = member_features
        self.club_sequences = club_sequences
        self.meta_inputs = meta_inputs
        self.passthrough = passthrough
        self.meta_target = meta_target
        self.information = information
        self.league = league
        self.aliases = aliases
        self.random_state = random_state
        self.device = device
        self.map = map

    def fit(self, matches: pd.DataFrame) -> Self:
        """Learn from `matches`, which are read and checked as `read_matches` does."""
        self._start(*checked_matches(matches, blueprint_of(self), self.aliases), self._job_map())
        self._prepare()
        return self

    def update(self, newer_matches: pd.DataFrame) -> Self:
        """Learn from further results, as if fitted on all. Those it has already are ignored."""
        check_is_fitted(self)
        state = self._state
        table = with_newer(
            self.matches_, newer_matches, state.blueprint, self._reader.only_league, self.aliases
        )
        history = state.blueprint.rules.history(table).reset_index(drop=True)
        known = len(state.history)
        only_adds_days = (history["date"].iloc[known:] > self.last_result_).all() and (
            history.iloc[:known].equals(state.history)
        )
        self._start(table, state.blueprint, state.run)
        if only_adds_days:
            state.extend(history)
            self._state = state
        self._prepare()
        return self

    def forecast(self, fixtures: pd.DataFrame) -> pd.DataFrame:
        """`p_home`, `p_draw` and `p_away` of fixtures after the last result, on their index.

        `fixtures` has `home_team` and `away_team`. It may have `date` (by default, the day after
        that result), `neutral`, `league` and pre-closing odds. An unknown club is a newcomer.
        """
        _, _, ensemble = self._forecast(fixtures, refuse_unknown=False)
        return pd.DataFrame(ensemble.probabilities, fixtures.index, PROBABILITIES)

    def predict(self, fixtures: pd.DataFrame) -> pd.DataFrame:
        """`forecast` in full: the fixture, the ensemble's choice, and each member's columns.

        Those are named as in `elo.p_home`. `known_until` is the date of the last result. An
        unknown club is taken for a misspelling, and refused.
        """
        asked, merged, ensemble = self._forecast(fixtures, refuse_unknown=True)
        table = tabulate(asked[KEYS], merged, ensemble).assign(known_until=self.last_result_)
        return table.set_axis(fixtures.index)

    def score_grid(self, fixtures: pd.DataFrame, adjustments: Adjustments = ()) -> ScoreGrid:
        """The probability of every score of each fixture, for any total, handicap or result.

        Its `outcomes()` are the ensemble's forecasts. `adjustments` are those of a config, such as
        `[{"team": "Arsenal", "goals": -0.3}]`, and move them.
        """
        forecasts, history = self.predict(fixtures), self._state.history
        own = history[history["league"].isin(forecasts["league"])]
        clubs, aliases = clubs_in(self.matches_), self.aliases or {}
        spelt = [
            each.model_dump() | {"team": find_club(each.team, clubs, aliases, key="adjustments")}
            for each in checked_adjustments(adjustments)
        ]
        grid = ensemble_grid(forecasts, own if len(own) else history)
        return with_margins_moved(grid, margin_changes(spelt, forecasts))

    def walk_forward(self, matches: pd.DataFrame, fixtures: pd.DataFrame) -> pd.DataFrame:
        """Forecast each dated fixture from the matches of earlier days, leaving the stack as it is.

        A row is NaN if no member can forecast it yet.
        """
        table, blueprint = checked_matches(matches, blueprint_of(self), self.aliases)
        reader = FixtureReader(table, blueprint.rules, self.aliases or {})
        asked, history = reader.read(fixtures, default_day=None), blueprint.rules.history(table)
        found = walk_stack(blueprint, history, asked, self._job_map())
        return pd.DataFrame(found, fixtures.index, PROBABILITIES)

    def as_of(self, day: date | str) -> Self:
        """A copy that knows only the results before `day`."""
        check_is_fitted(self)
        earlier, morning, rules = copy(self), pd.Timestamp(day), self._state.blueprint.rules
        table = self.matches_
        hidden = rules.fixtures(table[table["date"] >= morning])
        table = pd.concat([table[table["date"] < morning], hidden])
        earlier._start(table, self._state.blueprint, self._state.run)
        earlier._state = self._state.before(morning)
        return earlier

    def through(self, days: Iterable[date]) -> Iterator[Self]:
        """`as_of` each of the rising `days`, for the price of one fit.

        Each copy hands its models on to the next, so use it before asking for that.
        """
        state = None
        for day in days:
            earlier = self.as_of(day)
            if state:
                state.extend(earlier._state.history)
                state.seasons |= earlier._state.seasons
                earlier._state = state
            state = earlier._state
            yield earlier

    def forecaster(self, kind: type[Fitted]) -> Fitted | None:
        """The first member of that class, fitted. Unlike `members_`, it trains nothing else."""
        check_is_fitted(self)
        for member in self._state.blueprint.members.values():
            if isinstance(member.estimator, kind):
                return cast(Fitted, self._state.forecaster(member))
        return None

    @property
    def members_(self) -> dict[str, Any]:
        season, state = self._current_season(), self._state
        return {
            name: state.forecaster(member) if is_forecaster else season.classifiers[name].estimator
            for name, member in state.blueprint.members.items()
            if (is_forecaster := member.can.role == "forecaster") or name in season.classifiers
        }

    @property
    def meta_(self) -> Any:
        return next((meta.estimator for _, meta in self._current_season().metas), None)

    def member_data(self, name: str, *, held_out: bool = False) -> tuple[Any, np.ndarray]:
        """The `X` and `y` that a classifier in `members_` was trained on, scaled as it saw them.

        With `held_out`, those of the matches played since, on which to inspect it.
        """
        season = self._current_season()
        if name not in season.classifiers:
            known = ", ".join(season.classifiers) or "none"
            raise InputError(f"'{name}' is not a fitted classifier of this stack. It has: {known}.")
        split = self._state.split(season.year)
        fold = split.member_folds()[-1]
        rows = np.flatnonzero(fold.asked if held_out else fold.fit)
        if not len(rows):
            raise InputError(f"'{name}' was trained on every match so far. Update the stack first.")
        return season.classifiers[name].inputs(split.data.matrix, rows), split.data.labels[rows]

    def save(self, path: str | PathLike) -> None:
        """Write the settings and the matches to one file, from which `load` fits it again."""
        check_is_fitted(self)
        settings = parameters_of(self._state.blueprint) | {"aliases": dict(self.aliases or {})}
        saving.write_stack(Path(path).expanduser(), settings, self.matches_)

    @classmethod
    def load(cls, path: str | PathLike, *, allow_code: bool = True) -> Self:
        """Open what `save` wrote, in this or any earlier release. It is fitted on first use.

        A file with only built-in and scikit-learn models runs no code. Your own models and
        functions are stored as code, which loading runs: `allow_code=False` refuses such a file.
        """
        settings, matches = saving.read_stack(Path(path).expanduser(), allow_code=allow_code)
        stack = cls(**settings)
        stack._start(matches, blueprint_of(stack), in_this_process)
        return stack

    @classmethod
    def from_blueprint(
        cls,
        blueprint: Blueprint,
        matches: pd.DataFrame,
        aliases: Mapping[str, str],
        *,
        run: JobMap = in_this_process,
        trained: SeasonModels | None = None,
    ) -> Self:
        """A fitted stack from a checked match table, and any models that a run has trained."""
        stack = cls(**parameters_of(blueprint), aliases=aliases or None)
        stack._start(matches, blueprint, run)
        if trained:
            stack._state.seasons[trained.year] = trained
        return stack

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_state")

    def __sklearn_clone__(self) -> Self:
        # Members need not follow scikit-learn's rules, and an executor cannot be copied.
        settings = self.get_params(deep=False)
        return type(self)(**deepcopy(settings | {"map": None}) | {"map": self.map})

    def _job_map(self) -> JobMap:
        return partial(_mapped, self.map) if self.map else in_this_process

    def _start(self, matches: pd.DataFrame, blueprint: Blueprint, run: JobMap) -> None:
        history = blueprint.rules.history(matches).reset_index(drop=True)
        self.matches_, self.last_result_ = matches, history["date"].max()
        self._state = StackState(blueprint, history, run)
        self._reader = FixtureReader(matches, blueprint.rules, self.aliases or {})

    def _prepare(self) -> None:
        """Fit every model now, and not at the first forecast, so that errors show at once."""
        state = self._state
        for rating in state.blueprint.rules.ratings.values():
            state.forecaster(rating, "rating")
        for member in state.blueprint.members.values():
            if member.can.role == "forecaster":
                state.forecaster(member)
        state.index_records()
        self._current_season()

    def _current_season(self) -> SeasonModels:
        """The models of the last result's season.

        The data's first season has nothing earlier to train on, so then those of the second.
        """
        check_is_fitted(self)
        state = self._state
        own = state.blueprint.rules.own(state.history)
        if own.empty:
            return state.season(date.today().year)
        first, last = state.years_of(own.iloc[[0, -1]]).tolist()
        return state.season(last + (first == last))

    def _forecast(
        self, fixtures: pd.DataFrame, *, refuse_unknown: bool
    ) -> tuple[pd.DataFrame, Merged, Predictions]:
        check_is_fitted(self)
        last = self.last_result_
        if pd.isna(last):
            asked = self._reader.read(fixtures, default_day=pd.Timestamp.today())
            return asked, *self._forecast_checked(asked, self._state)
        knowledge = f"The stack knows results up to {last:%Y-%m-%d}"
        advice = f"{knowledge}: if the club came later, update() it." if refuse_unknown else None
        asked = self._reader.read(fixtures, default_day=last + _DAY, advice=advice)
        first = asked["date"].min()
        if first <= last:
            raise InputError(
                f"{knowledge}, so it can forecast only later days. For an earlier day, use "
                "as_of(day) or walk_forward, or run the config with --as-of."
            )
        if first - last > _LONGEST_BREAK:
            message = f"{knowledge}, {(first - last).days} days before these fixtures. update() it."
            warnings.warn(message, StaleResultsWarning, stacklevel=3)
        return asked, *self._forecast_checked(asked, self._state)

    @staticmethod
    def _forecast_checked(asked: pd.DataFrame, state: StackState) -> tuple[Merged, Predictions]:
        merged, ensemble = state.forecast(asked)
        members = state.blueprint.members
        untrained = [
            name
            for name, each in merged.items()
            if members[name].can.role != "forecaster" and not each.made.all()
        ]
        problem = f"There is no earlier season to train {', '.join(untrained)} on"
        if untrained and not ensemble.made.all():
            raise InputError(f"{problem}. Add matches, or a forecaster such as Elo().")
        if untrained:
            warnings.warn(
                f"{problem}, so the ensemble does without.", MissingMemberWarning, stacklevel=4
            )
        return merged, ensemble


def _mapped(mapper: Callable[..., Iterable[Any]], jobs: Sequence[partial], _: str) -> list[Any]:
    return list(mapper(operator.call, jobs))
