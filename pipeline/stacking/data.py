"""A stack's rows: matches in order of play, each with its pre-match features."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np
import pandas as pd

from pitchcast.models.outcomes import PROBABILITIES, result_labels
from pitchcast.pipeline.config.base import start_year
from pitchcast.pipeline.config.features import FeatureSettings
from pitchcast.pipeline.errors import InputError, SettingError
from pitchcast.pipeline.execution.user_code import load_object
from pitchcast.pipeline.features.availability import check_known_before, missing_statistics
from pitchcast.pipeline.features.custom import custom_columns
from pitchcast.pipeline.features.records import ClubRecords, lagged_features, last_prices
from pitchcast.pipeline.features.table import FeatureTable, feature_table, with_mirror_images
from pitchcast.pipeline.matches.schema import GOALS, KEYS
from pitchcast.pipeline.stacking.estimators import make_estimator
from pitchcast.pipeline.stacking.fitting import fit_and_predict
from pitchcast.pipeline.stacking.members import DataRules, JobMap, Member
from pitchcast.pipeline.stacking.predictions import Predictions
from pitchcast.pipeline.stacking.samples import Matrix, Walk

UNPLAYED = -1
_JULY = 7


@dataclass(frozen=True)
class StackData:
    """All that models may know. `fixtures`, `rows` and `features` have the same rows."""

    rules: DataRules
    history: pd.DataFrame
    """The played matches of every league, as far as `information` allows."""
    fixtures: pd.DataFrame
    """The stack's own matches, played or not, without what happened in them."""
    rows: pd.DataFrame
    """Their keys and `label`, and the `period` and `year` of the season that folds go by."""
    features: FeatureTable
    skipped: list[str]
    """The statistics that the features do without."""

    @classmethod
    def build(cls, rules: DataRules, history: pd.DataFrame, own: pd.DataFrame, run: JobMap) -> Self:
        """`own` holds the rows, in order of play. A played one has its index in `history`."""
        settings, played = rules.features, rules.own(history)
        skipped = missing_statistics(settings, played, rules.information) if len(played) else []
        check_known_before(settings, own, rules.information)
        fixtures = rules.fixtures(own)
        labels = np.nan_to_num(result_labels(*own[GOALS].to_numpy().T), nan=UNPLAYED)
        periods = season_periods(own, first_month(rules, own))
        years = periods.map({period: start_year(period) for period in periods.unique()})
        rows = own[KEYS].assign(period=periods, year=years, label=labels.astype(int))
        features = _walked_features(rules, history, fixtures, run)
        return cls(rules, history, fixtures, rows, features, skipped)

    def take(self, kept: np.ndarray) -> "StackData":
        parts = {"fixtures": self.fixtures[kept], "rows": self.rows[kept]}
        return replace(self, **parts, features=self.features.take(kept))

    @cached_property
    def labels(self) -> np.ndarray:
        return self.rows["label"].to_numpy()

    @cached_property
    def matrix(self) -> Matrix:
        return Matrix.of(self.features, self.rows["date"].to_numpy(), self.labels != UNPLAYED)

    @cached_property
    def odds_targets(self) -> np.ndarray:
        """Away, draw and home by each played match's last odds, or else by its result."""
        prices = last_prices(self.history.reindex(self.rows.index), "power")[:, ::-1]
        return np.where(np.isnan(prices), np.equal.outer(self.labels, range(3)), prices)

    @property
    def feature_columns(self) -> dict[str, tuple[str, ...]]:
        """The columns of each feature that the data allow. A lagged one has two."""
        settings, groups = self.rules.features, self.features.groups
        lagged = (f for f in lagged_features(settings) if f.statistic not in self.skipped)
        others = [*settings.ratings, *settings.known_before, *settings.custom]
        return {f.name: tuple(f.columns) for f in lagged} | {n: groups[n] for n in others}

    @property
    def table(self) -> pd.DataFrame:
        """The unscaled features that have any value, on the rows' index."""
        table = pd.DataFrame(self.features.values, self.rows.index, self.features.columns)
        unused = [name for each in self.skipped for name in self.features.groups[each]]
        return table.drop(columns=unused + ([] if self.features.neutral.any() else ["neutral"]))


def first_month(rules: DataRules, own: pd.DataFrame) -> int | None:
    """The month from which seasons are counted by date, or None if each match keeps its own."""
    if rules.folds.first_month or own["league"].nunique() < 2:
        return rules.folds.first_month
    return _JULY if len({"/" in season for season in own["season"].unique()}) > 1 else None


def season_periods(matches: pd.DataFrame, month: int | None) -> pd.Series:
    if month is None:
        return matches["season"]
    years = matches["date"].dt.year - (matches["date"].dt.month < month)
    names = {year: f"{year}/{(year + 1) % 100:02}" for year in years.unique()}
    return years.astype(str) if month == 1 else years.map(names)


def resolve_features(settings: FeatureSettings, members: Mapping[str, Member]) -> FeatureSettings:
    """The settings with an estimator for each rating, and a function for each custom feature."""
    ratings, custom = {}, {}
    for name, model in settings.ratings.items():
        is_member = isinstance(model, str) and model in members
        try:
            with Member(name, None).errors_named():
                rating = members[model] if is_member else Member(name, make_estimator(model))
            role = rating.can.role
        except InputError as error:
            raise SettingError("features.ratings", str(error)) from error
        if role != "forecaster":
            raise SettingError(
                "features.ratings", f"'{name}' is a classifier. Name a forecaster, such as elo."
            )
        ratings[name] = rating.estimator
    for name, feature in settings.custom.items():
        function = feature.function
        try:
            function = load_object(function) if isinstance(function, str) else function
        except InputError as error:
            raise SettingError(f"features.custom.{name}", str(error)) from error
        if not callable(function):
            raise SettingError(f"features.custom.{name}", "expected a function of two frames.")
        custom[name] = feature.model_copy(update={"function": function})
    return settings.model_copy(update={"ratings": ratings, "custom": custom})


def rating_frame(predictions: Predictions) -> pd.DataFrame:
    return pd.DataFrame(predictions.probabilities, columns=PROBABILITIES)


def _walked_features(
    rules: DataRules, history: pd.DataFrame, fixtures: pd.DataFrame, run: JobMap
) -> FeatureTable:
    settings, asked = rules.features, with_mirror_images(fixtures)
    jobs: list[partial] = [
        partial(fit_and_predict, each, Walk.of(history, asked)) for each in rules.ratings.values()
    ]
    jobs += [
        partial(custom_columns, name, each, history, asked)
        for name, each in settings.custom.items()
    ]
    done = iter(run(jobs, "Features"))
    ratings = {name: rating_frame(next(done).predictions) for name in settings.ratings}
    custom = {name: next(done) for name in settings.custom}
    table = feature_table(settings, ClubRecords(history, settings), asked, ratings, custom)
    if len(table.columns) < 2:
        raise SettingError("features", "there are none. Switch one on, such as `form: 5`.")
    return table
