"""The report's account of the features and the split."""

from typing import TYPE_CHECKING

import pandas as pd

from pitchcast.pipeline.features.history import describe_features
from pitchcast.pipeline.report.content import Section, Table
from pitchcast.pipeline.report.paper import MATCHES, Paper
from pitchcast.pipeline.stages.context import Run

if TYPE_CHECKING:
    from pitchcast.pipeline.training.splits import Split


def span(seasons: list[str]) -> str:
    return " to ".join(dict.fromkeys(seasons[:1] + seasons[-1:]))


def preparation_section(run: Run, split: "Split", *, left_out: int) -> Section:
    paper, features = Paper.for_run(run, split), split.features
    items: list[str | Table] = [
        paper.numbered(_feature_list(split)),
        paper.numbered(_sizes(split, paper)),
    ]
    if left_out:
        items.append(
            f"{left_out:,} matches are left out because a club had not yet played that season."
        )
    if outside := len(features.table) - len(split.rows) - left_out:
        items.append(f"{outside:,} matches lie in seasons that belong to no split.")
    if features.skipped:
        items.append(
            f"The features do without {', '.join(features.skipped)}, which the data lack or "
            f"information: {run.config.information} hides."
        )
    return Section("Features and split", items, order=61)


def _feature_list(split: "Split") -> Table:
    table = pd.DataFrame(describe_features(split.features.settings), columns=["feature", "meaning"])
    table["filled"] = [
        split.rows[[f"home_{name}", f"away_{name}"]].isna().sum(axis=None)
        for name in table["feature"]
    ]
    return Table(
        "feature_list",
        f"The {len(split.features.columns)} features, {len(table)} for each club",
        table,
        "Filled counts the missing values, which get the median of the training rows. "
        f"Scaling ({split.features.settings.scaling}) is fitted on those rows too.",
    )


def _sizes(split: "Split", paper: Paper) -> Table:
    table = pd.DataFrame(
        {"split": name, "seasons": span(split.seasons(name)), "matches": split.among(name).sum()}
        for name in MATCHES
    )
    if paper:
        table["paper"] = table["split"].map(MATCHES)
    walks = split.settings.refit == "season"
    note = "Classifiers and the meta-learner are fitted again before each season." if walks else ""
    return Table("split", "The split by season", table, note, in_terminal=bool(paper))
