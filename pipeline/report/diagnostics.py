"""How the forecasts go wrong: calibration, confusion, and disagreement among base learners."""

import math
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pitchcast.pipeline.evaluation.scoreboard import Scoreboard
from pitchcast.pipeline.report.content import Figure, RunInfo, Section, Table
from pitchcast.pipeline.report.drawing import GREY, OUTCOME_COLOURS, new_figure
from pitchcast.pipeline.report.paper import DISAGREEMENTS, Paper

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Drawing

_LETTERS = {"home": "H", "draw": "D", "away": "A"}
_BINS = 10
_FEWEST_DRAWN = 15


def diagnostics_section(
    info: RunInfo, board: Scoreboard, members: list[str], paper: Paper
) -> Section:
    models = ["ensemble", *members]
    calibration = pd.concat(
        [_calibration(board.forecasts_of(m)) for m in models], ignore_index=True
    )
    confusion = pd.concat([_confusion(board.forecasts_of(m)) for m in models], ignore_index=True)
    per_seed = " Counts are means over seeds." if info.config.seeds > 1 else ""
    items: list[Table | Figure] = [
        Figure(
            "calibration",
            "Calibration of the ensemble",
            partial(_draw_calibration, calibration[calibration["model"] == "ensemble"]),
            "Forecasts are grouped by tenths. Bars show where a calibrated forecast's frequency "
            f"would fall 95% of the time. Groups of under {_FEWEST_DRAWN} matches are not drawn.",
        ),
        Table("calibration", "Calibration of every model", calibration, page_rows=0),
        Figure("confusion", "Confusion matrices", partial(_draw_confusion, confusion), per_seed),
        Table("confusion", "The confusion matrices as a table", confusion, page_rows=0),
    ]
    picks = board.test[board.test["model"].isin(members)].groupby(["seed", "match"])["predicted"]
    split_votes = (picks.nunique() > 1).groupby("seed").agg(matches="size", disagreements="sum")
    if paper:
        split_votes["paper"] = DISAGREEMENTS
    title = "Test matches on which the base learners disagree"
    items.append(Table("disagreement", title, split_votes.reset_index(), in_terminal=bool(paper)))
    return Section("Calibration and errors", items, order=20)


def _calibration(forecasts: pd.DataFrame) -> pd.DataFrame:
    parts = []
    for outcome, letter in _LETTERS.items():
        pairs = pd.DataFrame(
            {"forecast": forecasts[f"p_{outcome}"], "observed": forecasts["actual"] == letter}
        )
        groups = pairs.groupby(
            np.minimum(pairs["forecast"].to_numpy() * _BINS, _BINS - 1).astype(int)
        )
        matches = groups.size() / forecasts["seed"].nunique()
        parts.append(groups.mean().assign(outcome=outcome, matches=matches))
    table = pd.concat(parts).assign(model=forecasts["model"].iloc[0])
    return table[["model", "outcome", "matches", "forecast", "observed"]]


def _confusion(forecasts: pd.DataFrame) -> pd.DataFrame:
    actual, predicted = forecasts["actual"].to_numpy(), forecasts["predicted"].to_numpy()
    seeds = forecasts["seed"].nunique()
    return pd.DataFrame(
        {"model": forecasts["model"].iloc[0], "actual": truth}
        | {
            f"predicted_{pick}": ((actual == truth) & (predicted == pick)).sum() / seeds
            for pick in "HDA"
        }
        for truth in "HDA"
    )


def _draw_calibration(calibration: pd.DataFrame) -> "Drawing":
    figure = new_figure(9, 3.3)
    for plot, (outcome, colour) in zip(
        figure.subplots(1, 3, sharey=True), OUTCOME_COLOURS.items(), strict=True
    ):
        own = calibration[
            (calibration["outcome"] == outcome) & (calibration["matches"] >= _FEWEST_DRAWN)
        ]
        chance = own["forecast"]
        reach = 1.96 * np.sqrt(chance * (1 - chance) / own["matches"])
        plot.plot([0, 1], [0, 1], color=GREY, linewidth=0.8)
        plot.vlines(chance, chance - reach, chance + reach, color=colour, alpha=0.3, linewidth=5)
        plot.plot(chance, own["observed"], "o", color=colour)
        plot.set(title=outcome, xlabel="forecast", xlim=(0, 1), ylim=(0, 1))
    figure.axes[0].set_ylabel("observed frequency")
    return figure


def _draw_confusion(confusion: pd.DataFrame) -> "Drawing":
    models = confusion.groupby("model", sort=False)
    rows = math.ceil(len(models) / 3)
    figure = new_figure(8, 2.1 * rows)
    for place, (model, own) in enumerate(models, start=1):
        counts = own.filter(like="predicted_").to_numpy()
        plot = figure.add_subplot(rows, 3, place)
        plot.imshow(counts, cmap="Blues", vmin=0, vmax=2 * counts.max(), aspect="auto")
        for (y, x), count in np.ndenumerate(counts):
            plot.text(x, y, f"{count:.0f}", ha="center", va="center")
        plot.set_xticks(range(3), list(_LETTERS))
        plot.set_yticks(range(3), list(_LETTERS))
        plot.set_title(str(model))
    figure.supxlabel("predicted", fontsize=10)
    figure.supylabel("actual", fontsize=10)
    return figure
