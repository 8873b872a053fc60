"""The report's account of the features and the split."""

import pandas as pd

from pitchcast.pipeline.features.records import lagged_features
from pitchcast.pipeline.matches.schema import KEYS
from pitchcast.pipeline.report.content import Content, RunInfo, Section, Table
from pitchcast.pipeline.report.paper import MATCHES, Paper
from pitchcast.pipeline.stacking.data import StackData
from pitchcast.pipeline.stacking.splits import Split
from pitchcast.pipeline.tuning.validation import FeatureStudy


def span(seasons: list[str]) -> str:
    return " to ".join(dict.fromkeys(seasons[:1] + seasons[-1:]))


def describe_split(info: RunInfo, split: Split, features: StackData) -> Content:
    paper, rows = Paper.for_split(split), split.rows
    items: list[str | Table] = [
        paper.numbered(_feature_list(info, split)),
        paper.numbered(_sizes(split, paper)),
    ]
    inside = features.rows["year"].isin([year for each in split.years.values() for year in each])
    if left_out := inside.sum() - len(rows):
        items.append(
            f"{left_out:,} matches are left out because a club had not yet played that season."
        )
    if outside := (~inside).sum():
        items.append(f"{outside:,} matches lie in seasons that belong to no split.")
    if features.skipped:
        items.append(
            f"The features do without {', '.join(features.skipped)}, which the data lack or "
            f"information: {info.config.information} hides."
        )
    labels = rows["label"].astype("Int64").where(split.played)
    table = rows[[*KEYS, "split"]].join(split.data.table).assign(label=labels)
    return Content([Section("Features and split", items, order=61)], {"features": table})


def describe_feature_study(info: RunInfo, study: FeatureStudy | None) -> Content:
    if study is None:
        return Content()
    table = Table(
        "feature_selection",
        f"Validation {info.config.tuning.metric.replace('_', ' ')} without each feature",
        study.scores,
        f"{study.matches:,} matches, before tuning. A feature is removed for both clubs at once. "
        "The stack keeps every feature whatever this shows.",
    )
    return Content([Section("Feature selection", [table], order=62)])


def _feature_list(info: RunInfo, split: Split) -> Table:
    settings, values = info.config.features, split.data.table
    meanings = {
        **{feature.name: feature.meaning for feature in lagged_features(settings)},
        **dict.fromkeys(settings.ratings, "That model's log odds of a home against an away win"),
        **dict.fromkeys(settings.known_before, "From your files, as known before kick-off"),
        **dict.fromkeys(settings.custom, "From your own function"),
    }
    table = pd.DataFrame(
        [
            (name, meanings[name], len(columns), values[list(columns)].isna().sum(axis=None))
            for name, columns in split.data.feature_columns.items()
        ],
        columns=["feature", "meaning", "columns", "filled"],
    )
    return Table(
        "feature_list",
        f"The {table['columns'].sum()} features",
        table,
        "A feature with two columns has one for each club. Filled counts the missing values, which "
        f"get the median of the training rows. Scaling ({settings.scaling}) uses those too.",
    )


def _sizes(split: Split, paper: Paper) -> Table:
    table = pd.DataFrame(
        {"split": name, "seasons": span(split.seasons(name)), "matches": split.among(name).sum()}
        for name in MATCHES
    )
    if paper:
        table["paper"] = table["split"].map(MATCHES)
    walks = split.settings.refit == "season"
    note = "Classifiers and the meta-learner are fitted again before each season." if walks else ""
    return Table("split", "The split by season", table, note, in_terminal=bool(paper))
