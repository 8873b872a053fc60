"""Which rows train which model: always earlier seasons before later ones."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Self

import numpy as np
import pandas as pd

from pitchcast.pipeline.config.base import SeasonSpan
from pitchcast.pipeline.config.learning import SplitSettings
from pitchcast.pipeline.errors import SettingError
from pitchcast.pipeline.features.table import NEUTRAL
from pitchcast.pipeline.stacking.data import StackData
from pitchcast.pipeline.stacking.members import Member
from pitchcast.pipeline.stacking.samples import Matrix, Sample, Task, Walk

SPLITS = ("train", "validation", "test")


@dataclass(frozen=True)
class Fold:
    """Two masks over the rows: those to train on, and later ones to predict."""

    fit: np.ndarray
    asked: np.ndarray
    year: int
    """The latest season that it predicts, by its first year. There may be no row of it yet."""


@dataclass(frozen=True)
class Split:
    """The rows that are used, divided into seasons for training, validation and test."""

    data: StackData
    years: dict[str, list[int]]
    """The seasons of `train`, `validation` and `test`, by their first years."""
    forecast_years: list[int]
    """The test seasons that the ensemble must forecast."""
    first_predicted: int
    """The members predict every season from this one on."""
    first_year: int
    """The data's first season."""

    @classmethod
    def of(cls, data: StackData, asked: Sequence[int], *, whole_validation: bool = False) -> Self:
        """The split that forecasts the seasons `asked`, all of one `first_test_year`.

        Members predict the seasons that the meta-learner needs, or with `whole_validation` all.
        """
        settings, years = data.rules.folds, sorted({*data.rows["year"].unique().tolist(), *asked})
        start = first_test_year(settings, min(asked))
        earlier = [year for year in years if year < start]
        train, validation = (_within(earlier, s) for s in (settings.train, settings.validation))
        if not settings.validation:
            after = train[-1] if settings.train and train else years[0]
            validation = [year for year in earlier if year > after][-settings.validation_seasons :]
        if not settings.train:
            train = [year for year in earlier if year < [*validation, start][0]]
        test = [year for year in years if start <= year <= max(asked)]
        kept = np.isin(data.rows["year"], [*train, *validation, *test])
        if data.rules.features.restart_each_season:
            kept &= data.features.has_history
        by_split = dict(zip(SPLITS, (train, validation, test), strict=True))
        needed = validation if whole_validation else _meta_years(settings, by_split, min(asked), 0)
        return cls(data.take(kept), by_split, sorted(asked), min([*needed, *asked]), years[0])

    @property
    def settings(self) -> SplitSettings:
        return self.data.rules.folds

    @property
    def refits(self) -> bool:
        return self.settings.refit == "season"

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The data's rows, with a `split` column."""
        names = {year: name for name, years in self.years.items() for year in years}
        return self.data.rows.assign(split=self.data.rows["year"].map(names))

    @property
    def played(self) -> np.ndarray:
        return self.data.matrix.played

    @cached_property
    def predicted(self) -> np.ndarray:
        """The rows that the members predict."""
        return self.data.rows["year"].to_numpy() >= self.first_predicted

    def in_years(self, years: Iterable[int]) -> np.ndarray:
        return np.isin(self.data.rows["year"].to_numpy(), list(years))

    def among(self, *splits: str) -> np.ndarray:
        return self.in_years(year for name in splits for year in self.years[name])

    def seasons(self, *splits: str) -> list[str]:
        return sorted(self.data.rows.loc[self.among(*splits), "period"].unique())

    def member_folds(self) -> list[Fold]:
        """How classifiers come to forecast every predicted row."""
        if not self.refits:
            return [self.fold(self.among("train"), self.predicted, self.forecast_years[-1])]
        every = [year for years in self.years.values() for year in years]
        return [
            self.fold(self.in_years(e for e in every if e < year), self.in_years([year]), year)
            for year in every
            if year >= self.first_predicted
        ]

    def meta_folds(self) -> list[Fold]:
        """How the meta-learner comes to forecast the seasons that are asked for."""
        groups = [[year] for year in self.forecast_years]
        return [
            self.fold(self.in_years(self.meta_years(years[0])), self.in_years(years), years[-1])
            for years in (groups if self.refits else [self.years["test"]])
        ]

    def meta_years(self, year: int) -> list[int]:
        """The seasons whose predictions train the meta-learner that forecasts `year`."""
        return _meta_years(self.settings, self.years, year, self.first_year)

    def meta_trial_fold(self) -> Fold:
        """Where meta-learners are compared: the last validation season, or half of a lone one."""
        validation, years = self.among("validation") & self.played, self.years["validation"]
        if len(years) > 1:
            return self.fold(validation, validation & self.in_years(years[-1:]))
        dates = self.data.rows["date"]
        return self.fold(validation, validation & (dates > dates[validation].median()).to_numpy())

    def fold(self, candidates: np.ndarray, asked: np.ndarray, year: int = 0) -> Fold:
        """Train on those of `candidates` that were played before the first asked day."""
        days = self.data.matrix.days
        earlier = days < days[asked].min() if asked.any() else True
        return Fold(candidates & earlier & self.played, asked, year)

    def adapted(self, member: Member) -> Member:
        """A network that is refitted each season should not be compiled again for each."""
        if not self.refits or member.can.role != "network":
            return member
        estimator = copy(member.estimator)
        estimator.rounds_up_rows = True
        return replace(member, estimator=estimator)

    def matrix_for(self, member: Member, *, without: Iterable[str] = ()) -> Matrix:
        """A classifier's own features, less the columns `without`."""
        features, columns = self.data.features, self.data.features.columns
        if member.features is not None:
            key = f"base_learners.{member.name}.features"
            columns = features.select([*member.features, NEUTRAL], key)
        kept = [name for name in columns if name not in set(without)]
        return self.data.matrix.select(kept, sequences=member.sequence == "clubs")

    def sample(self, matrix: Matrix, fold: Fold) -> Sample:
        scaling = self.data.rules.features.scaling
        return Sample.of(matrix, self.data.labels, fold.fit, fold.asked, scaling)

    def walk(self, asked: np.ndarray) -> Walk:
        return Walk.of(self.data.history, self.data.fixtures[asked])

    def task(self, member: Member, fold: Fold) -> Task:
        if member.can.role == "forecaster":
            return self.walk(fold.asked)
        return self.sample(self.matrix_for(member), fold)


def first_test_year(settings: SplitSettings, year: int) -> int:
    """Where the test starts, for a stack that forecasts the season `year`."""
    return min(SeasonSpan.parse(settings.test).first or year, year) if settings.test else year


def check_order(settings: SplitSettings) -> None:
    """Refuse spans that overlap, or that run train, validation and test in another order."""
    given = {name: getattr(settings, name) for name in SPLITS if getattr(settings, name)}
    spans = {name: SeasonSpan.parse(text) for name, text in given.items()}
    for early, late in combinations(spans, 2):
        if (spans[early].last or 9999) >= (spans[late].first or 0):
            raise SettingError(
                f"split.{late}",
                f"{given[late]} overlaps or precedes split.{early} ({given[early]}). "
                f"Start {late} after the last season of {early}.",
            )


def _within(years: Iterable[int], span: str | None) -> list[int]:
    return [year for year in years if str(year) in SeasonSpan.parse(span)] if span else []


def _meta_years(
    settings: SplitSettings, years: dict[str, list[int]], year: int, first_year: int
) -> list[int]:
    if settings.refit == "never":
        return years["validation"]
    # In the data's first season the members know too little to be judged.
    tested = [each for each in years["test"] if first_year < each < year]
    return [*years["validation"], *tested][-settings.validation_seasons :]
