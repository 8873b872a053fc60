"""The report on how the season may end."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pitchcast.pipeline.forecasting.schedule import Schedule
from pitchcast.pipeline.forecasting.season import SeasonForecast
from pitchcast.pipeline.report.cells import percent
from pitchcast.pipeline.report.content import Content, Figure, RunInfo, Section, Table
from pitchcast.pipeline.report.drawing import new_figure
from pitchcast.pipeline.report.rules import rules_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Drawing


def describe_season(info: RunInfo, forecast: SeasonForecast | None, schedule: Schedule) -> Content:
    if forecast is None:
        reason = f"{schedule.league} is not simulated: {schedule.doubt}"
        return Content([Section("The season", [reason], order=11)])
    items: list[Table | Figure] = []
    opening = forecast.opening
    if opening and opening.tournament is not None:
        items.append(
            _outcome_table(forecast, _tournament_table(opening, opening.tournament, schedule))
        )
    elif forecast.tournament is not None:
        items.append(_tournament_table(forecast, forecast.tournament, schedule))
    if forecast.table is not None:
        draw = partial(_draw_places, forecast.table, is_over=forecast.is_over)
        items.append(_season_table(forecast, forecast.table))
        items.append(Figure("positions", "The chance of each final place, %", draw))
    elif len(forecast.standings):
        items.append(Table("groups", "The groups", forecast.standings, page_rows=64))
    items.append(rules_table(schedule))

    favourite, chance = forecast.chances["p_title"].idxmax(), forecast.chances["p_title"].max()
    headline = f"{favourite} win the title in {percent(chance)} of simulations."
    if chance == 1:
        headline = f"{favourite} have won the title."
    if chance == 1 and opening:
        before = percent(opening.chances["p_title"][favourite])
        headline += f" On the opening day, their chance was {before}."
    if schedule.unlinked:
        headline += " A * marks a team that is rated on cup matches alone."
    supposed = [
        f"{each.home_team} {each.home_goals:.0f}-{each.away_goals:.0f} {each.away_team}"
        for each in schedule.supposed.join(schedule.season[["home_team", "away_team"]]).itertuples()
    ]
    headline += f" Supposed: {'; '.join(supposed)}." if supposed else ""
    is_dated = forecast.season[:4] in forecast.name or forecast.name[-4:].isdigit()
    title = f"How {forecast.name}{'' if is_dated else f' {forecast.season}'} ends"
    exports = {"season": forecast.table, "tournament": forecast.tournament}
    exports["opening_odds"] = opening.tournament if opening else None
    return Content(
        [Section(title, items, order=11, headline=headline)],
        exports={name: frame for name, frame in exports.items() if frame is not None},
    )


def _season_table(forecast: SeasonForecast, table: pd.DataFrame) -> Table:
    chances = forecast.chances[list(forecast.zones)]
    return Table(
        "season_odds",
        "Final points and places",
        table.loc[:, :"points_high"].join(chances, on="team"),
        f"{forecast.simulations:,} simulated seasons, in which strengths are uncertain and drift. "
        "Low and high bound 90% of final points.",
        formats=dict.fromkeys(chances, ".1%") | {"expected_points": ".1f"},
        in_terminal=forecast.tournament is None,
        summary_rows=3,
    )


def _tournament_table(forecast: SeasonForecast, table: pd.DataFrame, schedule: Schedule) -> Table:
    chances = forecast.chances[[*forecast.rounds, "p_title"]]
    # A round that everyone plays in says nothing.
    chances = chances.loc[:, (chances < 1).any()]
    shown = table[table.columns.intersection(["team", "group"])].join(chances, on="team")
    note = f"{forecast.simulations:,} simulated tournaments."
    if schedule.unlinked:
        shown["team"] += np.where(shown["team"].isin(schedule.unlinked), " *", "")
    return Table(
        "tournament_odds",
        "The chance of reaching each round",
        shown,
        note,
        formats=dict.fromkeys(chances, ".1%"),
        in_terminal=True,
        page_rows=64,
        summary_rows=3,
    )


def _outcome_table(outcome: SeasonForecast, odds: Table) -> Table:
    """The `odds` on the opening day, with the furthest that each team went."""
    labels = outcome.rounds | {"p_title": "Champions"}
    reached = outcome.chances[list(labels)].rename(columns=labels) == 1
    furthest = reached.iloc[:, ::-1].idxmax(axis=1).where(reached.any(axis=1), "First stage")
    frame = odds.frame.assign(reached=odds.frame["team"].str.removesuffix(" *").map(furthest))
    return replace(odds, title="The odds on the opening day, and what happened", frame=frame)


def _draw_places(table: pd.DataFrame, *, is_over: bool) -> "Drawing":
    chances = 100 * table.filter(like="position_").to_numpy()
    clubs = len(chances)
    figure = new_figure(9, min(1 + 0.3 * clubs, 14))
    plot = figure.subplots()
    plot.imshow(np.sqrt(chances), cmap="Blues", vmin=0, vmax=9, aspect="auto")
    for (y, x), chance in np.ndenumerate(chances):
        if chance >= 0.5:
            colour = "white" if chance > 30 else "black"
            text = f"{chance:.0f}" if chance < 99.5 or is_over else ">99"
            label = plot.text(x, y, text, ha="center", va="center", fontsize=8, color=colour)
            label.set_in_layout(False)
    plot.set_yticks(range(clubs), table["team"])
    plot.set_xticks(range(clubs), [str(place + 1) for place in range(clubs)])
    plot.xaxis.tick_top()
    plot.tick_params(length=0)
    plot.spines[:].set_visible(False)
    return figure
