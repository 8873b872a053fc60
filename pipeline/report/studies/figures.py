"""The studies' figures."""

from collections.abc import Mapping
from math import ceil

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator

from pitchcast.pipeline.report.drawing import GREY, new_figure

_LABEL_LENGTH = 28
_LEGEND_ROWS = 20
_MOST_TICKS = 12
_MARKERS = "osD^vP"


def draw_histograms(frequencies: pd.DataFrame) -> Figure:
    figure = new_figure(9, 3.8)
    panels = figure.subplots(1, 2, sharey=True)
    for axes, (kind, rows) in zip(panels, frequencies.groupby("goals", sort=False), strict=True):
        axes.bar(rows["count"], rows["observed"], color="#c5cfdb", label="Observed")
        axes.plot(rows["count"], rows["poisson"], "o-", label="Poisson")
        axes.plot(rows["count"], rows["zero_inflated"], "s--", ms=4, label="Zero-inflated Poisson")
        axes.set_xlabel(f"Goals {kind}")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(integer=True))
    panels[0].set_ylabel("Matches")
    panels[1].legend()
    return figure


def draw_dispersion(league: pd.DataFrame) -> Figure:
    figure = new_figure(7, 4.5)
    axes = figure.subplots()
    for result, clubs in league.groupby("poisson"):
        axes.scatter(clubs["mean"], clubs["variance"], label=str(result).capitalize())
    rejected = league[league["poisson"] == "rejected"]
    for team, *point in rejected[["team", "mean", "variance"]].itertuples(index=False):
        axes.annotate(_label(team), (point[0], point[1]), (5, 4), textcoords="offset points")
    reach = [0.9 * league["mean"].min(), 1.1 * league["mean"].max()]
    axes.plot(reach, reach, color=GREY, linewidth=1, label="Variance = mean")
    axes.set(xlabel="Mean goals a match", ylabel="Variance")
    figure.legend(loc="outside upper center", ncols=4)
    return figure


def draw_strengths(by_season: pd.DataFrame, colours: Mapping[str, str]) -> Figure:
    """A line for each column. It breaks at the seasons that its team missed."""
    legend_columns = ceil(by_season.shape[1] / _LEGEND_ROWS)
    figure = new_figure(7.5 + 1.5 * legend_columns, 4.8)
    axes = figure.subplots()
    # The outline keeps a yellow or white line visible, and the markers tell dark ones apart.
    outline = [withStroke(linewidth=2.8, foreground="#555555")]
    lines = [
        axes.plot(
            by_season[team].to_numpy(),
            color=colours[team],
            linewidth=2,
            marker=_MARKERS[number % len(_MARKERS)],
            markersize=5,
            path_effects=outline,
        )[0]
        for number, team in enumerate(by_season)
    ]
    step = ceil(len(by_season) / _MOST_TICKS)
    axes.set_xticks(range(0, len(by_season), step), by_season.index[::step], fontsize="small")
    axes.set(xlabel="Season", ylabel="Strength (the league sums to 1)")
    axes.set_ylim(bottom=0)
    figure.legend(lines, map(_label, by_season), loc="outside right upper", ncols=legend_columns)
    return figure


def _label(team: str) -> str:
    return team if len(team) <= _LABEL_LENGTH else f"{team[: _LABEL_LENGTH - 1]}…"
