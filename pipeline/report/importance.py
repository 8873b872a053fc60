"""The report's explanation of the stack: what its models rely on, and the members' weights."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pitchcast.pipeline.evaluation.importance import Importance
from pitchcast.pipeline.report.content import Figure, Section, Table
from pitchcast.pipeline.report.drawing import BLUE, GREY, ORANGE, new_figure
from pitchcast.pipeline.report.preparation import span
from pitchcast.pipeline.stacking.splits import Split

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Drawing

_PANELS_ACROSS = 3


def explanation_section(
    importance: Importance | None, weights: pd.DataFrame, split: Split
) -> Section:
    items: list[str | Table | Figure] = []
    if importance:
        items += _importance_items(importance)
    if len(weights):
        seasons = split.rows.groupby("year")["period"].first()
        by_season = weights.fillna(0).set_axis(seasons[weights.index].rename("season"))
        note = "The pool's weights for the first seed, as they were set before each test season."
        if len(weights) > 1:
            draw = partial(_draw_weights, by_season)
            items.append(Figure("member_weights", "The members' weights over time", draw, note))
        formats = dict.fromkeys(weights, ".2f")
        title = "The members' weights"
        items.append(Table("member_weights", title, by_season.reset_index(), note, formats=formats))
    return Section("What the models rely on", items, order=21)


def _importance_items(importance: Importance) -> list[Table | Figure]:
    note = (
        "How much RPS rises when it is shuffled among the "
        f"{importance.matches:,} validation matches of {span(importance.seasons)}, for the first "
        "seed's models as they were trained before those."
    )
    members = importance.members.rename_axis("member").reset_index(name="rise_in_rps")
    title = "Permutation importance of each member for the ensemble"
    items: list[Table | Figure] = [
        Table("member_importance", title, members, note, formats={"rise_in_rps": "+z.4f"})
    ]
    features = importance.features
    if len(features.columns) > 1 or features["ensemble"].any():
        note += " Features that say the same thing hide one another's worth."
        table = features.reset_index(names="feature")
        title, formats = "Permutation importance of each feature", dict.fromkeys(features, "+z.4f")
        items[:0] = [
            Figure("feature_importance", title, partial(_draw_importance, features), note),
            Table("feature_importance", "The same as a table", table, formats=formats, page_rows=0),
        ]
    return items


def _draw_importance(features: pd.DataFrame) -> "Drawing":
    features = features.loc[features.mean(axis=1).sort_values().index]
    across = min(len(features.columns), _PANELS_ACROSS)
    down = -(-len(features.columns) // across)
    figure = new_figure(9, down * (0.8 + 0.22 * len(features)))
    plots = np.ravel(figure.subplots(down, across, sharey=True))
    for plot, (model, rises) in zip(plots, features.items(), strict=False):
        plot.barh(
            rises.index, 1000 * rises.fillna(0), color=ORANGE if model == "ensemble" else BLUE
        )
        plot.axvline(0, color=GREY, linewidth=0.8)
        plot.set_title(str(model))
    for plot in plots[len(features.columns) :]:
        plot.set_visible(False)
    figure.supxlabel("rise in RPS, thousandths", fontsize=10)
    return figure


def _draw_weights(weights: pd.DataFrame) -> "Drawing":
    figure = new_figure(8, 3)
    plot = figure.subplots()
    for member, own in weights.items():
        plot.plot(own.index, own, "o-", label=member, markersize=4)
    plot.set_xticks(weights.index[:: -(-len(weights) // 9)])
    plot.set(ylabel="weight")
    plot.grid(axis="y")
    figure.legend(loc="outside right upper")
    return figure
