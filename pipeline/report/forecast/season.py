"""The report on how the season may end."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pitchcast.pipeline.forecasting.fixtures import FixtureForecasts
from pitchcast.pipeline.forecasting.history import SeasonHistory
from pitchcast.pipeline.forecasting.schedule import Schedule
from pitchcast.pipeline.forecasting.season import SeasonForecast
from pitchcast.pipeline.report.content import (
    INTERNALS,
    Content,
    Figure,
    Panel,
    RunInfo,
    Section,
    Table,
)
from pitchcast.pipeline.report.drawing import new_figure
from pitchcast.pipeline.report.forecast.fixtures import adjustment_notes
from pitchcast.pipeline.report.forecast.standings import (
    LastWeek,
    furthest_rounds,
    group_tables,
    league_table,
    places_panel,
    rounds_in_doubt,
    rounds_table,
    what_changed,
)
from pitchcast.pipeline.report.rules import rules_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Drawing


def describe_season(
    info: RunInfo,
    season: SeasonForecast | None,
    schedule: Schedule,
    forecast: FixtureForecasts,
    history: SeasonHistory | None = None,
) -> Content:
    if season is None:
        reason = f"{schedule.rules.name} is not simulated: {schedule.doubt}"
        return Content([Section("The season", [reason], order=12)])
    before, ratings = LastWeek.of(season, history), forecast.ratings.set_index("team")["rating"]
    items: list[Table | Figure | Panel] = []
    if season.tournament is not None:
        items.append(rounds_table(season, ratings, before, schedule.unlinked))
        items.append(_tournament_table(season, schedule))
    if season.table is not None:
        draw = partial(_draw_places, season.table, is_over=season.is_over)
        items += [league_table(season, ratings, before), places_panel(season.table)]
        items.append(_season_table(season, season.table))
        items.append(Figure("positions", "The chance of each final place, %", draw, on_page=False))
    elif len(season.standings):
        items.append(group_tables(season))
        items.append(Table("groups", "The groups", season.standings, on_page=False))

    supposed = [
        f"{each.home_team} {each.home_goals:.0f}-{each.away_goals:.0f} {each.away_team}"
        for each in schedule.supposed.join(schedule.season[["home_team", "away_team"]]).itertuples()
    ]
    headline = what_changed(season, before)
    headline += f" Supposed: {'; '.join(supposed)}." if supposed else ""
    headline += adjustment_notes(info, season.odds.clubs)
    title = "The table" if season.tournament is None else "The tournament"
    exports = {"season": season.table, "tournament": season.tournament}
    exports["opening_odds"] = season.opening.tournament if season.opening else None
    return Content(
        [
            Section(title, items, order=10, headline=headline),
            Section("The rules", [rules_table(schedule)], order=INTERNALS),
        ],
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
        on_page=False,
    )


def _tournament_table(season: SeasonForecast, schedule: Schedule) -> Table:
    odds, title = season.opening or season, "The chance of reaching each round"
    assert odds.tournament is not None
    chances = odds.chances[list(rounds_in_doubt(odds))]
    shown = odds.tournament.filter(["team", "group"]).join(chances, on="team")
    if season.opening:
        shown["reached"] = shown["team"].map(furthest_rounds(season))
        title = "The odds on the opening day, and what happened"
    if schedule.unlinked:
        shown["team"] += np.where(shown["team"].isin(schedule.unlinked), " *", "")
        title += " (* rated on cup matches alone)"
    return Table(
        "tournament_odds",
        title,
        shown,
        f"{odds.simulations:,} simulated tournaments.",
        formats=dict.fromkeys(chances, ".1%"),
        in_terminal=True,
        page_rows=64,
        summary_rows=3,
        on_page=False,
    )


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
