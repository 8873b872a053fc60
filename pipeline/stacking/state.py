"""What a stack has learned from some matches, and how it forecasts later ones."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Any, Self

import numpy as np
import pandas as pd

from pitchcast.models.forecaster import Forecaster
from pitchcast.pipeline.config.base import start_year
from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.features.custom import custom_columns
from pitchcast.pipeline.features.records import ClubRecords
from pitchcast.pipeline.features.table import FeatureTable, feature_table, with_mirror_images
from pitchcast.pipeline.stacking.data import StackData, first_month, rating_frame, season_periods
from pitchcast.pipeline.stacking.fitting import (
    FittedClassifier,
    checked_forecasts,
    known_clubs,
    running,
)
from pitchcast.pipeline.stacking.members import Blueprint, JobMap, Member
from pitchcast.pipeline.stacking.meta import Ensemble, Names, fit_ensembles, sequence_rows
from pitchcast.pipeline.stacking.predictions import Merged, Predictions, combine, merged_matrix
from pitchcast.pipeline.stacking.samples import Matrix
from pitchcast.pipeline.stacking.splits import Split, first_test_year
from pitchcast.pipeline.stacking.walking import Walked, walk_members


@dataclass(frozen=True)
class SeasonModels:
    """The classifiers and meta-learners that forecast one season, all trained before it."""

    blueprint: Blueprint
    year: int
    walked: Mapping[str, Walked]
    ensemble: Ensemble
    trained_until: np.datetime64
    features: Matrix
    """The played rows so far, from which members' windows are filled."""
    merged: Matrix
    """The same for the meta-learner's windows."""

    @classmethod
    def of(
        cls, blueprint: Blueprint, split: Split, walked: Mapping[str, Walked], ensemble: Ensemble
    ) -> Self:
        """The models of the last season that `split` forecasts."""
        matrix, fold = split.data.matrix, split.meta_folds()[-1]
        merged = {name: each.predictions for name, each in walked.items()}
        past = merged_matrix(merged, matrix, blueprint.options.inputs).take(sequence_rows(fold))
        trained = matrix.days[fold.fit | split.member_folds()[-1].fit]
        until = trained.max() if len(trained) else np.datetime64("1000-01-01")
        return cls(blueprint, fold.year, walked, ensemble, until, matrix, past)

    @cached_property
    def classifiers(self) -> dict[str, FittedClassifier]:
        return {
            name: each.last_fit.classifier(self.blueprint.members[name])
            for name, each in self.walked.items()
            if each.last_fit
        }

    @cached_property
    def metas(self) -> list[tuple[Names, FittedClassifier]]:
        meta = self.blueprint.meta
        return [(names, fit.classifier(meta)) for names, fit in self.ensemble.last_fits]

    def with_past(self, features: Matrix, merged: Matrix) -> "SeasonModels":
        """The same models, with further played rows for their windows."""
        grown = replace(
            self, features=features.after(self.features), merged=merged.after(self.merged)
        )
        vars(grown).update(classifiers=self.classifiers, metas=self.metas)
        return grown


class StackState:
    """A stack's history, with models that are fitted when they are first needed."""

    def __init__(self, blueprint: Blueprint, history: pd.DataFrame, run: JobMap) -> None:
        self.blueprint, self.history, self.run = blueprint, history, run
        self.seasons: dict[int, SeasonModels] = {}
        self._forecasters: dict[tuple[str, str], Forecaster] = {}
        self._derived: dict[str, Any] = {}

    def index_records(self) -> ClubRecords:
        if "records" not in self._derived:
            self._derived["records"] = ClubRecords(self.history, self.blueprint.rules.features)
        return self._derived["records"]

    @property
    def data(self) -> StackData:
        """The played rows, with their features."""
        if "data" not in self._derived:
            rules = self.blueprint.rules
            own = rules.own(self.history)
            self._derived["data"] = StackData.build(rules, self.history, own, self.run)
        return self._derived["data"]

    @property
    def has_windows(self) -> bool:
        """Whether a model reads the league's latest matches, which every result then changes."""
        models = [*self.blueprint.members.values(), self.blueprint.meta]
        return any(each.can.window and each.sequence == "league" for each in models)

    def years_of(self, matches: pd.DataFrame) -> np.ndarray:
        """The first year of each match's season, as the folds count seasons."""
        if "month" not in self._derived:
            rules = self.blueprint.rules
            self._derived["month"] = first_month(rules, rules.own(self.history))
        return np.array(list(map(start_year, season_periods(matches, self._derived["month"]))))

    def split(self, year: int) -> Split:
        return Split.of(self.data, [year])

    def season(self, year: int) -> SeasonModels:
        if year not in self.seasons:
            split = self.split(year)
            self.seasons[year] = SeasonModels.of(
                self.blueprint, split, *fit_stack(self.blueprint, split, self.run, keep=True)
            )
        return self.seasons[year]

    def forecaster(self, member: Member, use: str = "member") -> Forecaster:
        """A member or a rating, fitted on the whole history."""
        if (use, member.name) not in self._forecasters:
            forecaster = deepcopy(member.estimator)
            with running(member):
                forecaster.fit(self.history.copy(deep=False))
            self._forecasters[use, member.name] = forecaster
        return self._forecasters[use, member.name]

    def forecast(self, fixtures: pd.DataFrame) -> tuple[Merged, Predictions]:
        """The members' and the ensemble's predictions, for fixtures after the last result."""
        table, years = self.feature_table(fixtures), self.years_of(fixtures)
        if self.blueprint.rules.features.restart_each_season and not table.has_history.all():
            raise InputError(
                "This stack's features restart each season, and a club has not yet played in that "
                "of the fixture. Use the forecast config, or features.restart_each_season=false."
            )
        features = _matrix(table, fixtures, played=False)
        merged = self._member_predictions(fixtures, features, years)
        inputs, outputs = merged_matrix(merged, features, self.blueprint.options.inputs), []
        for year in np.unique(years).tolist():
            season, rows = self.season(year), np.flatnonzero(years == year)
            for names, meta in season.metas:
                outputs.append((names, rows, _predict(meta, inputs, rows, season.merged)))
        return merged, combine(merged, outputs)[0]

    def feature_table(self, fixtures: pd.DataFrame) -> FeatureTable:
        rules, asked = self.blueprint.rules, with_mirror_images(fixtures)
        ratings = {
            name: rating_frame(self._forecasts_of(member, asked, "rating"))
            for name, member in rules.ratings.items()
        }
        custom = {
            name: custom_columns(name, each, self.history, asked)
            for name, each in rules.features.custom.items()
        }
        return feature_table(rules.features, self.index_records(), asked, ratings, custom)

    def extend(self, history: pd.DataFrame) -> None:
        """Take a history that adds later days to the present one."""
        rules, known = self.blueprint.rules, len(self.history)
        years = set(self.years_of(rules.own(history.iloc[known:])).tolist())
        # Results of a season's own matches do not train its models, but any others might.
        self.seasons = {year: each for year, each in self.seasons.items() if years <= {year}}
        if self.seasons and self.has_windows:
            for _, day in history.iloc[known:].groupby("date"):
                self._add_to_windows(rules.own(day))
                self._learn(history.iloc[: len(self.history) + len(day)])
        else:
            self._learn(history)

    def before(self, day: pd.Timestamp) -> "StackState":
        """The state on that morning. It shares the models that were already trained by then."""
        earlier = self.history.iloc[: self.history["date"].searchsorted(day)]
        state = StackState(self.blueprint, earlier, self.run)
        if not self.has_windows:
            state.seasons = {
                y: each for y, each in self.seasons.items() if each.trained_until < day
            }
        return state

    def _learn(self, history: pd.DataFrame) -> None:
        self.history, self._derived = history, {}
        models = {"member": self.blueprint.members, "rating": self.blueprint.rules.ratings}
        for (use, name), forecaster in self._forecasters.items():
            with running(models[use][name]):
                forecaster.refit(history.copy(deep=False))

    def _add_to_windows(self, played: pd.DataFrame) -> None:
        if played.empty:
            return
        ((year, season),) = self.seasons.items()
        fixtures = self.blueprint.rules.fixtures(played).reset_index(drop=True)
        table = self.feature_table(fixtures)
        kept = table.has_history | (not self.blueprint.rules.features.restart_each_season)
        features = _matrix(table, fixtures, played=True)
        merged = self._member_predictions(fixtures, features, np.full(len(fixtures), year))
        inputs = merged_matrix(merged, features, self.blueprint.options.inputs)
        self.seasons[year] = season.with_past(features.take(kept), inputs.take(kept))

    def _member_predictions(
        self, fixtures: pd.DataFrame, features: Matrix, years: np.ndarray
    ) -> Merged:
        merged = {}
        for name, member in self.blueprint.members.items():
            if member.can.role == "forecaster":
                merged[name] = self._forecasts_of(member, fixtures, "member")
                continue
            parts = []
            for year in np.unique(years).tolist():
                season, rows = self.season(year), np.flatnonzero(years == year)
                if classifier := season.classifiers.get(name):
                    parts.append((rows, _predict(classifier, features, rows, season.features)))
            merged[name] = Predictions.gathered(parts, len(fixtures))
        return merged

    def _forecasts_of(self, member: Member, fixtures: pd.DataFrame, use: str) -> Predictions:
        forecaster = self.forecaster(member, use)
        with running(member), known_clubs():
            found = forecaster.forecast(fixtures.copy(deep=False))
        return checked_forecasts(member, found, fixtures)


def fit_stack(
    blueprint: Blueprint, split: Split, run: JobMap, *, keep: bool
) -> tuple[dict[str, Walked], Ensemble]:
    """Predict the split's seasons with the members, and then with the meta-learner."""
    members = blueprint.members
    walked = walk_members(split, members, run, keep=frozenset(members if keep else ()))
    task = blueprint.meta, {name: each.predictions for name, each in walked.items()}
    may_abstain = [name for name, each in members.items() if each.can.may_abstain]
    kept = frozenset(["ensemble"] if keep else ())
    found = fit_ensembles(split, {"ensemble": task}, blueprint.options, may_abstain, run, keep=kept)
    return walked, found["ensemble"]


def walk_stack(
    blueprint: Blueprint, history: pd.DataFrame, fixtures: pd.DataFrame, run: JobMap
) -> np.ndarray:
    """The ensemble's probabilities for each fixture, from the matches of earlier days."""
    rules, history = blueprint.rules, history[history["date"] < fixtures["date"].max()]
    asked = fixtures.set_axis(-1 - np.arange(len(fixtures)))
    own = pd.concat([rules.own(history), asked]).sort_values("date", kind="stable")
    data = StackData.build(rules, history, own, run)
    found = []
    for years in _sharing_a_split(blueprint, sorted(set(data.rows["year"][asked.index]))):
        split = Split.of(data, years)
        probabilities = fit_stack(blueprint, split, run, keep=False)[1].predictions.probabilities
        found.append(pd.DataFrame(probabilities, split.rows.index)[split.in_years(years)])
    return pd.concat(found).reindex(asked.index).to_numpy()


def _sharing_a_split(blueprint: Blueprint, years: Sequence[int]) -> list[list[int]]:
    folds = blueprint.rules.folds
    if folds.refit == "season" and not (folds.train or folds.validation):
        # Each season learns from those before it, wherever the test starts.
        return [list(years)]
    return [list(group) for _, group in groupby(years, lambda year: first_test_year(folds, year))]


def _matrix(table: FeatureTable, fixtures: pd.DataFrame, *, played: bool) -> Matrix:
    return Matrix.of(table, fixtures["date"].to_numpy(), np.full(len(fixtures), played))


def _predict(
    classifier: FittedClassifier, matrix: Matrix, rows: np.ndarray, past: Matrix
) -> Predictions:
    member = classifier.member
    if member.can.window and member.sequence == "league":
        whole = matrix.after(past)
        matrix, rows = whole, rows + len(whole.days) - len(matrix.days)
    with running(member):
        return classifier.predict(matrix, rows)
