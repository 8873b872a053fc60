"""The report's account of the stack: its diagram, and the table that the meta-learner reads."""

from functools import partial
from typing import TYPE_CHECKING, Any

import pandas as pd

from pitchcast.pipeline.evaluation.backtest import Backtest
from pitchcast.pipeline.report.content import Content, Figure, RunInfo, Section, Table
from pitchcast.pipeline.report.drawing import BLUE, GREEN, GREY, ORANGE, new_figure
from pitchcast.pipeline.report.paper import Paper
from pitchcast.pipeline.report.preparation import span
from pitchcast.pipeline.report.searches import search_section
from pitchcast.pipeline.stacking.predictions import Merged
from pitchcast.pipeline.stacking.splits import Split

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Drawing
    from matplotlib.text import Text


def describe_stack(info: RunInfo, stack: Backtest, split: Split) -> Content:
    sections = [
        _stack_section(info, split, stack),
        search_section(info, split, stack.metas.tuned, meta=True),
    ]
    facts = {
        "device": stack.device,
        "information_reached": stack.information_reached,
        "base_learners": {name: dict(learner.params) for name, learner in stack.members.items()},
        "meta_learner": {stack.metas.chosen: dict(stack.meta.params)},
    }
    return Content(sections, {"predictions": stack.predictions}, facts)


def _stack_section(info: RunInfo, split: Split, stack: Backtest) -> Section:
    paper, members, merged = Paper.for_split(split), stack.blueprint.members, stack.merged
    inputs = stack.blueprint.options.inputs
    if split.settings.refit == "season":
        fitted_on = ("all earlier seasons", f"the last {split.settings.validation_seasons} seasons")
    else:
        fitted_on = (span(split.seasons("train")), span(split.seasons("validation")))
    diagram = partial(
        _draw_stack,
        {name: learner.can.role == "forecaster" for name, learner in members.items()},
        len(split.data.table.columns),
        inputs,
        stack.metas.chosen,
        fitted_on,
    )
    items: list[str | Table | Figure] = [
        paper.numbered(Figure("stack", "The stack, drawn from the config", diagram)),
        f"The config allows information up to the level {info.config.information}, and the data "
        f"reach the level {stack.information_reached}.",
    ]
    if split.among("validation").any():
        items.append(paper.numbered(_merged_table(split, merged, inputs)))
    test = split.among("test")
    for name in members:
        if missed := (test & ~merged[name].made).sum():
            items.append(
                f"{name} has no forecast for {missed:,} of the {test.sum():,} test matches, for "
                "want of odds or of earlier seasons. The ensemble does without it there."
            )
    if averaged := stack.ensemble.averaged.sum():
        items.append(
            f"For {averaged:,} test matches the meta-learner had too few earlier forecasts to "
            "learn from, so the ensemble is the plain mean of its members."
        )
    return Section("The stack", items, order=60)


def _merged_table(split: Split, merged: Merged, inputs: str) -> Table:
    table = split.rows[["date", "home_team", "away_team"]].copy()
    for name, each in merged.items():
        if inputs == "labels":
            table[f"{name}_label"] = pd.array(each.labels).astype("Int64")
        else:
            table[[f"{name}_home", f"{name}_draw", f"{name}_away"]] = each.probabilities
    return Table(
        "merged_predictions",
        "Merged validation predictions, from which the meta-learner learns",
        table.assign(true_label=split.rows["label"])[split.among("validation") & split.played],
        "First seed. Labels are 2 for a home win, 1 for a draw and 0 for an away win.",
        page_rows=6,
    )


def _draw_stack(
    is_forecaster: dict[str, bool],
    features: int,
    inputs: str,
    meta: str,
    fitted_on: tuple[str, str],
) -> "Drawing":
    figure = new_figure(9, max(2.8, 1.2 + 0.5 * len(is_forecaster)))
    plot = figure.subplots()
    plot.axis("off")
    half_height = max(len(is_forecaster), 3) / 2
    plot.set(xlim=(-0.45, 5.35), ylim=(-half_height - 0.8, half_height))

    def box(x: float, y: float, text: str, colour: str, *sources: "Text") -> "Text":
        frame = {"boxstyle": "round,pad=0.45", "facecolor": "white", "edgecolor": colour}
        made = plot.text(x, y, text, ha="center", va="center", bbox=frame)
        for source in sources:
            arrow = {"arrowstyle": "-|>", "color": GREY, "shrinkA": 7, "shrinkB": 7}
            plot.annotate(
                "", (0, 0.5), (1, 0.5), xycoords=made, textcoords=source, arrowprops=arrow
            )
        return made

    matches = box(0, 0, "earlier\nmatches", GREY)
    heights = {
        name: (len(is_forecaster) - 1) / 2 - place
        for place, name in enumerate(sorted(is_forecaster, key=is_forecaster.__getitem__))
    }
    classifiers = [height for name, height in heights.items() if not is_forecaster[name]]
    if classifiers:
        middle = sum(classifiers) / len(classifiers)
        table = box(0.95, middle, f"{features}\nfeatures", GREY, matches)
    members = [
        box(2, y, name, GREEN, matches) if is_forecaster[name] else box(2, y, name, BLUE, table)
        for name, y in heights.items()
    ]
    merged = box(3.15, 0, f"merged\n{inputs}", GREY, *members)
    box(5, 0, "home\ndraw\naway", GREY, box(4.15, 0, f"meta-learner\n{meta}", ORANGE, merged))
    captions = [f"Classifiers learn from {fitted_on[0]}"] if classifiers else []
    if len(classifiers) < len(heights):
        captions.append("Forecasters learn after every match day")
    style: dict[str, Any] = {"ha": "center", "va": "top", "fontsize": 9, "color": "#5b6572"}
    plot.text(2, -half_height - 0.1, "\n".join(captions), **style)
    plot.text(4.15, -0.9, f"Learns from\n{fitted_on[1]}", **style)
    return figure
