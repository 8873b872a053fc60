"""The report on how the season may end."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pitchcast.pipeline.config.forecasting import SeasonSettings
from pitchcast.pipeline.forecasting.schedule import Schedule
from pitchcast.pipeline.forecasting.season import SeasonForecast
from pitchcast.pipeline.report.cells import percent
from pitchcast.pipeline.report.content import Content, Figure, RunInfo, Section, Table
from pitchcast.pipeline.report.drawing import new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Drawing


def describe_season(info: RunInfo, forecast: SeasonForecast | None, schedule: Schedule) -> Content:
    if forecast is None:
        reason = f"{info.league} is not simulated: {schedule.doubt}"
        return Content([Section("The season", [reason], order=11)])
    section = _section(forecast, info.config.season, schedule.season["season"].iloc[0])
    return Content([section], exports={"season": forecast.table})


def _section(forecast: SeasonForecast, settings: SeasonSettings, season: str) -> Section:
    table, rules = forecast.table, forecast.rules
    summary = table.loc[:, :"p_relegation"]
    note = (
        f"{settings.simulations:,} simulated seasons, in which strengths are uncertain and drift. "
        f"Low and high bound 90% of final points. Top is the first {rules.top_places} places and "
        f"relegation the last {rules.relegation_places}. Ties go by "
        f"{', '.join([*rules.tie_breaks, 'lot']).replace('_', ' ')}."
    )
    if rules.rounds is None:
        note += " This is one table of all listed matches: the league's split is not applied."
    supposed = [
        f"{r.home_team} {r.home_goals}-{r.away_goals} {r.away_team}" for r in settings.what_if
    ]
    supposed += [f"{club} lose {points} points" for club, points in settings.deductions.items()]
    favourite = table.loc[table["p_title"].idxmax()]
    headline = (
        f"{favourite['team']} finish first in {percent(favourite['p_title'])} of simulations."
    )
    return Section(
        f"The end of {season}",
        [
            Table(
                "season_odds",
                "Final points and places",
                summary.drop(columns="p_top") if rules.top_places == 4 else summary,
                note,
                formats={name: ".1%" for name in summary if name.startswith("p_")}
                | {"expected_points": ".1f"},
                in_terminal=True,
                summary_rows=3,
            ),
            Figure("positions", "The chance of each final place, %", partial(_draw_places, table)),
        ],
        order=11,
        headline=headline + (f" Supposed: {'; '.join(supposed)}." if supposed else ""),
    )


def _draw_places(table: pd.DataFrame) -> "Drawing":
    chances = 100 * table.filter(like="position_").to_numpy()
    clubs = len(chances)
    figure = new_figure(9, min(1 + 0.3 * clubs, 14))
    plot = figure.subplots()
    plot.imshow(np.sqrt(chances), cmap="Blues", vmin=0, vmax=9, aspect="auto")
    for (y, x), chance in np.ndenumerate(chances):
        if chance >= 0.5:
            colour = "white" if chance > 30 else "black"
            label = plot.text(
                x, y, f"{chance:.0f}", ha="center", va="center", fontsize=8, color=colour
            )
            label.set_in_layout(False)
    plot.set_yticks(range(clubs), table["team"])
    plot.set_xticks(range(clubs), [str(place + 1) for place in range(clubs)])
    plot.xaxis.tick_top()
    plot.tick_params(length=0)
    plot.spines[:].set_visible(False)
    return figure
