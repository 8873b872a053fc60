"""The split stage: which rows teach which model, always earlier seasons before later ones."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from pitchcast.pipeline.config.base import SeasonSpan, start_year
from pitchcast.pipeline.config.learning import SplitSettings
from pitchcast.pipeline.errors import SettingError
from pitchcast.pipeline.features.stage import UNPLAYED, Features
from pitchcast.pipeline.matches.schema import KEYS
from pitchcast.pipeline.report.preparation import preparation_section
from pitchcast.pipeline.stages.context import Run
from pitchcast.pipeline.training.problems import FEWEST_ROWS, Problem, Sample, Walk

SPLITS = ("train", "validation", "test")


@dataclass(frozen=True)
class Fold:
    """Two masks over the rows."""

    fit: np.ndarray
    asked: np.ndarray


@dataclass(frozen=True)
class Split:
    features: Features
    rows: pd.DataFrame
    """The rows of the feature table that are used, in order of play, with a `split` column."""
    settings: SplitSettings

    def among(self, *splits: str) -> np.ndarray:
        return self.rows["split"].isin(splits).to_numpy()

    def seasons(self, *splits: str) -> list[str]:
        return sorted(self.rows.loc[self.among(*splits), "season"].unique())

    @property
    def played(self) -> np.ndarray:
        return (self.rows["label"] != UNPLAYED).to_numpy()

    def in_seasons(self, seasons: list[str]) -> np.ndarray:
        return self.rows["season"].isin(seasons).to_numpy()

    def base_folds(self) -> list[Fold]:
        """How classifiers come to forecast every row of validation and test."""
        if self.settings.refit == "never":
            return [self.fold(self.among("train"), self.among("validation", "test"))]
        everything = np.ones(len(self.rows), bool)
        seasons = self.seasons("validation", "test")
        return [self.fold(everything, self.in_seasons([season])) for season in seasons]

    def meta_folds(self) -> list[Fold]:
        """How the meta-learner comes to forecast every row of the test."""
        if self.settings.refit == "never":
            return [self.fold(self.among("validation"), self.among("test"))]
        seasons, count = self.seasons("validation", "test"), self.settings.validation_seasons
        return [
            self.fold(
                self.in_seasons(seasons[: seasons.index(season)][-count:]),
                self.in_seasons([season]),
            )
            for season in self.seasons("test")
        ]

    def meta_trial_fold(self) -> Fold:
        """Where meta-learners are compared: the last validation season, or half of a lone one."""
        validation = self.among("validation") & self.played
        seasons = self.seasons("validation")
        if len(seasons) > 1:
            return self.fold(validation, validation & self.in_seasons(seasons[-1:]))
        dates = self.rows["date"]
        return self.fold(validation, validation & (dates > dates[validation].median()).to_numpy())

    def fold(self, teachers: np.ndarray, asked: np.ndarray) -> Fold:
        """Of `teachers`, only those played before the first asked day can teach."""
        earlier = (self.rows["date"] < self.rows["date"][asked].min()).to_numpy()
        return Fold(teachers & earlier & self.played, asked)

    @cached_property
    def values(self) -> np.ndarray:
        """The features of every row, unscaled."""
        return np.ascontiguousarray(self.rows[self.features.columns], dtype=float)

    def sample(self, fold: Fold, *, without: str = "") -> Sample:
        """Gaps get the median and features are scaled, as the teaching rows alone dictate."""
        kept = [name.partition("_")[2] != without for name in self.features.columns]
        values = self.values[:, kept] if without else self.values
        scalers = {"minmax": MinMaxScaler(clip=True), "standard": StandardScaler()}
        scaler = make_pipeline(
            SimpleImputer(strategy="median", keep_empty_features=True),
            scalers.get(self.features.settings.scaling, "passthrough"),
        )
        return Sample.of(values, self.rows, fold.fit, fold.asked, scaler.fit(values[fold.fit]))

    def walk(self, asked: np.ndarray) -> Walk:
        return Walk.of(self.features.history, self.features.fixtures.loc[self.rows.index[asked]])

    def problem(self, role: str, fold: Fold) -> Problem:
        return self.walk(fold.asked) if role == "forecaster" else self.sample(fold)


def split_by_season(run: Run, features: Features) -> Split:
    settings, table = run.config.split, features.table
    assigned = _assign_seasons(sorted(table["season"].unique()), settings)
    table = table.assign(split=table["season"].map(assigned))
    inside = table[table["split"].notna()]
    rows = inside[inside["has_history"]] if features.settings.restart_each_season else inside
    split = Split(features, rows, settings)
    _check_sizes(split)
    _check_gaps(split)
    labels = rows["label"].astype("Int64").mask(rows["label"] == UNPLAYED)
    run.exports["features"] = rows[[*KEYS, "split", *features.columns]].assign(label=labels)
    run.sections.append(preparation_section(run, split, left_out=len(inside) - len(rows)))
    return split


def _assign_seasons(seasons: list[str], settings: SplitSettings) -> dict[str, str]:
    given = {name: getattr(settings, name) for name in SPLITS if getattr(settings, name)}
    spans = {name: SeasonSpan.parse(text) for name, text in given.items()}
    for early, late in combinations(spans, 2):
        if (spans[early].last or 9999) >= (spans[late].first or 0):
            raise SettingError(
                f"split.{late}",
                f"{given[late]} overlaps or precedes split.{early} ({given[early]}). "
                f"Start {late} after the last season of {early}.",
            )
    chosen = {name: [each for each in seasons if each in span] for name, span in spans.items()}
    for name, found in chosen.items():
        if not found:
            held = f"{seasons[0]} to {seasons[-1]}" if seasons else "no season"
            raise SettingError(
                f"split.{name}",
                f"no match falls in {given[name]}. The data hold {held}: choose seasons among "
                "those, or widen matches.seasons.",
            )
    free = [each for each in seasons if not any(each in found for found in chosen.values())]
    test = chosen.setdefault("test", free[-1:] if free[-1:] == seasons[-1:] else [])
    if "validation" not in chosen:
        after = start_year(chosen.get("train", seasons[:1])[-1])
        between = [each for each in free if start_year(each) > after and [each] < test[:1]]
        chosen["validation"] = between[-settings.validation_seasons :]
    chosen.setdefault(
        "train", [each for each in free if [each] < (chosen["validation"] + test)[:1]]
    )
    return {season: name for name, found in chosen.items() for season in found}


def _check_sizes(split: Split) -> None:
    # Walking forward copes with a short past: members abstain until they have enough of it.
    fewest = FEWEST_ROWS if split.settings.refit == "never" else 0
    for name in SPLITS:
        rows = split.among(name) if name == "test" else split.among(name) & split.played
        if rows.sum() < (needed := 1 if name == "test" else fewest):
            raise SettingError(
                f"split.{name}",
                f"it has {rows.sum()} usable matches, and needs at least {needed}. The data hold "
                f"{', '.join(sorted(split.features.table['season'].unique()))}: give it more "
                "seasons, or add data.",
            )


def _check_gaps(split: Split) -> None:
    """A few gaps are filled, but a season without a statistic is another matter."""
    if split.features.settings.skip_missing:
        return
    rows = split.rows[split.rows["has_history"] & split.played]
    mostly_empty = rows[split.features.columns].isna().groupby(rows["season"]).mean() > 0.5
    if mostly_empty.any(axis=None):
        names = {name.partition("_")[2] for name in mostly_empty.columns[mostly_empty.any()]}
        raise SettingError(
            "features",
            f"most matches of {', '.join(mostly_empty.index[mostly_empty.any(axis=1)])} lack "
            f"{', '.join(sorted(names))}. Leave those seasons or features out, or set "
            "features.skip_missing=true to fill them with the training median.",
        )
