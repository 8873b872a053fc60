"""The figures of player mass. Each function takes plain data."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from pitchcast.pipeline.config.tracking import RegressionSettings
from pitchcast.pipeline.report.drawing import BLUE, GREEN, GREY, ORANGE, new_figure
from pitchcast.pipeline.tracking.covariates import zones
from pitchcast.pipeline.tracking.recording import Pitch

_COLOURS = (BLUE, ORANGE, GREEN, GREY)
_OPACITY = {"yes": 0.7, "partly": 0.35, "no": 0.12}
_AREA_OF_UNIT_MASS = 260


def credited(draw: Callable[[], Figure], source: str) -> Figure:
    """A figure that still says where its data came from when it is used on its own."""
    figure = draw()
    figure.supxlabel(f"Data: {source}", x=0.995, ha="right", fontsize=8, color="#555555")
    return figure


def positions_figure(log_masses: Mapping[str, np.ndarray]) -> Figure:
    figure = new_figure(8, 3.8)
    axes = figure.subplots()
    for place, values in enumerate(log_masses.values()):
        _violin(axes, values, values.mean(), place, width=0.7, colour=BLUE, opacity=0.6)
    axes.axhline(0, color=GREY, linewidth=0.8)
    axes.set_xticks(range(len(log_masses)), list(log_masses))
    axes.set_ylabel("log mass")
    return figure


def players_figure(players: pd.DataFrame, teams: tuple[str, str]) -> Figure:
    figure = new_figure(8, 1.4 + 0.22 * len(players))
    axes = figure.subplots()
    players = players.reset_index(drop=True)
    for team, colour in zip(teams, _COLOURS, strict=False):
        own = players[players["team"] == team]
        axes.hlines(own.index, own["lower_quartile"], own["upper_quartile"], color=colour)
        axes.scatter(own["log_mass"], own.index, color=colour)
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.set_yticks(players.index, players["player"].map(_short) + ", " + players["position"])
    axes.set(xlabel="log mass", ylim=(len(players), -1))
    _legend(figure, _swatches(teams))
    return figure


def time_figure(series: pd.DataFrame, shots: pd.DataFrame) -> Figure:
    """`series` has `period`, `time`, `player` and `log_mass`, and `shots` the first three."""
    names, periods = series["player"].unique(), series["period"].unique()
    figure = new_figure(10, 1 + 1.25 * len(names))
    grid = figure.subplots(len(names), len(periods), sharex="col", sharey=True, squeeze=False)
    for row, name in zip(grid, names, strict=True):
        for axes, period in zip(row, periods, strict=True):
            line, own_shots = (
                table[(table["player"] == name) & (table["period"] == period)]
                for table in (series, shots)
            )
            axes.axhline(0, color=GREY, linewidth=0.8)
            axes.plot(line["time"] / 60, line["log_mass"], color=BLUE, linewidth=0.9)
            for time in own_shots["time"]:
                axes.axvline(time / 60, color=ORANGE, linewidth=1.5)
        row[0].set_title(_short(name), loc="left", fontsize=10)
        row[0].set_ylabel("log mass")
    for axes, period in zip(grid[-1], periods, strict=True):
        axes.set_xlabel(f"minute, period {period}")
    if len(shots):
        _legend(figure, [Line2D([], [], color=ORANGE, label="own shot")])
    return figure


def snapshot_figure(
    players: pd.DataFrame, ball: np.ndarray, pitch: Pitch, teams: tuple[str, str]
) -> Figure:
    """`players` has `player`, `side`, `x`, `y` and `mass`."""
    figure, axes = _pitch(pitch, inches=10)
    areas = _AREA_OF_UNIT_MASS * players["mass"]
    colours = np.array(_COLOURS)[players["side"]]
    axes.scatter(players["x"], players["y"], areas, colours, alpha=0.75, edgecolors="white")
    axes.scatter(ball[0], ball[1], s=30, color="black", zorder=4)
    # Names go on the side that is further from the nearest player, so that fewer collide.
    points = players[["x", "y"]].to_numpy()
    nearest = np.linalg.norm(points[:, None] - points, axis=2).argsort(axis=1)[:, 1]
    above = points[:, 1] >= points[nearest, 1]
    for name, point, area, up in zip(players["player"], points, areas, above, strict=True):
        offset = (np.sqrt(area) / 2 + 5) * (1 if up else -1)
        style: dict[str, Any] = {"ha": "center", "va": "center", "fontsize": 9}
        axes.annotate(
            _short(_surname(name)), point, (0, offset), textcoords="offset points", **style
        )
    dot: dict[str, Any] = {"marker": "o", "linestyle": ""}
    unit = Line2D([], [], color=GREY, ms=np.sqrt(_AREA_OF_UNIT_MASS), label="mass 1", **dot)
    _legend(figure, [*_swatches(teams), Line2D([], [], color="black", label="ball", **dot), unit])
    return figure


def zones_figure(pitch: Pitch, settings: RegressionSettings) -> Figure:
    figure, axes = _pitch(pitch, inches=10)
    x = np.linspace(-pitch.length / 2, pitch.length / 2, 2 * settings.zones_along + 1)
    y = np.linspace(-pitch.width / 2, pitch.width / 2, 2 * settings.zones_across + 1)
    axes.vlines(x[2:-1:2], y[0], y[-1], color=BLUE, linestyle="--")
    axes.hlines(y[2:-1:2], x[0], x[-1], color=BLUE, linestyle="--")
    centres = np.array([(along, across) for along in x[1::2] for across in y[1::2]])
    for (along, across), number in zip(centres, zones(centres, pitch, settings), strict=True):
        axes.text(along, across, str(number), ha="center", va="center", fontsize=18)
    axes.set_title("The player's team attacks from left to right", fontsize=10)
    return figure


def coefficients_figure(table: pd.DataFrame, draws: np.ndarray) -> Figure:
    """A violin for each row of `table` and column of `draws`.

    `panel` names a row's axes, and rows of different `group` stand side by side.
    """
    table = table.reset_index(drop=True)
    panels, covariates = table["panel"].unique(), list(table["covariate"].unique())
    groups = sorted(table["group"].unique())
    figure = new_figure(10, 1.8 + 1.5 * len(panels))
    grid = figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0]
    width = 0.85 / len(groups)
    for axes, panel in zip(grid, panels, strict=True):
        rows = table[table["panel"] == panel]
        for column, row in rows.iterrows():
            group = groups.index(row["group"])
            place = covariates.index(row["covariate"]) + (group - (len(groups) - 1) / 2) * width
            colour, opacity = _COLOURS[group % len(_COLOURS)], _OPACITY[row["informed"]]
            _violin(
                axes,
                draws[:, column],
                row["mean"],
                place,
                width=width,
                colour=colour,
                opacity=opacity,
            )
        # The priors are so wide that they would flatten whatever the data do say.
        informed = rows[rows["informed"] == "yes"]
        if len(informed):
            ends = informed[["low", "high"]].abs().to_numpy().max()
            reach = 1.5 * max(ends, rows["mean"].abs().max())
            axes.set_ylim(-reach, reach)
        axes.axhline(0, color=GREY, linewidth=0.8)
        axes.set_title(_short(panel), loc="left", fontsize=10)
    grid[-1].set_xticks(range(len(covariates)), covariates, rotation=45, ha="right")
    shades = {"yes": "informed by data", "partly": "only in a sum", "no": "no data"}
    handles = [Patch(color="black", alpha=_OPACITY[key], label=shades[key]) for key in shades]
    _legend(figure, [*(_swatches(groups) if len(groups) > 1 else []), *handles])
    return figure


def _violin(
    axes: Axes,
    values: np.ndarray,
    mean: float,
    place: float,
    *,
    width: float,
    colour: str,
    opacity: float,
) -> None:
    if np.ptp(values) > 0:
        parts: Any = axes.violinplot([values], [place], widths=width, showextrema=False, points=60)
        parts["bodies"][0].set(facecolor=colour, alpha=opacity)
    axes.plot(
        place,
        mean,
        "o",
        color="black",
        markersize=3,
        markeredgecolor="white",
        markeredgewidth=0.4,
    )


def _pitch(pitch: Pitch, *, inches: float) -> tuple[Figure, Axes]:
    # Slow to import, and a cached report draws nothing.
    import mplsoccer

    figure = new_figure(inches, inches * pitch.width / pitch.length + 0.5)
    axes = figure.subplots()
    mplsoccer.Pitch(
        pitch_type="skillcorner",  # Its name for metres from the centre spot.
        pitch_length=pitch.length,
        pitch_width=pitch.width,
        line_color="#c4c8ce",
        linewidth=1,
    ).draw(axes)
    return figure, axes


def _swatches(labels: Any) -> list[Patch]:
    return [
        Patch(color=colour, label=_short(label))
        for colour, label in zip(_COLOURS, labels, strict=False)
    ]


def _legend(figure: Figure, handles: list[Any]) -> None:
    figure.legend(handles=handles, loc="outside upper center", ncols=len(handles), frameon=False)


def _surname(name: str) -> str:
    """The last word with its particles, as in `de Ligt`, less any bracket that tells two apart."""
    first, *rest = name.split(" (")[0].split()
    start = next((at for at, word in enumerate(rest) if word.islower()), -1)
    return " ".join(rest[start:]) or first


def _short(text: str) -> str:
    return text if len(text) <= 36 else f"{text[:35]}…"
