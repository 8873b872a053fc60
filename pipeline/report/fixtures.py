"""The report on the fixtures still to be played."""

from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from pitchcast.models.outcomes import PROBABILITIES
from pitchcast.pipeline.forecasting.fixtures import FixtureForecasts
from pitchcast.pipeline.forecasting.schedule import Schedule
from pitchcast.pipeline.report.cells import percent
from pitchcast.pipeline.report.content import Content, Figure, RunInfo, Section, Table
from pitchcast.pipeline.report.drawing import OUTCOME_COLOURS, new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Drawing

_MOST_SHOWN = 24
_FIXTURE = ["date", "home_team", "away_team"]


def describe_fixtures(info: RunInfo, forecast: FixtureForecasts, schedule: Schedule) -> Content:
    table = forecast.table
    if table.empty:
        notes = [Section("Coming fixtures", ["None is known.", *schedule.notes], order=12)]
        return Content(notes, exports={"forecast": table})
    dates = table["date"].dropna()
    soon = dates[dates < dates.min() + pd.Timedelta(days=info.config.forecast.days)]
    shown = table.loc[soon.index] if len(soon) else table.head(_MOST_SHOWN)
    headline = (
        f"Forecasts of {len(table):,} fixtures, from results up to "
        f"{forecast.last_result:%Y-%m-%d} with information: {forecast.information}."
    )
    if len(schedule.undated):
        headline += (
            f" {len(schedule.undated):,} are pairings that no fixture list holds, so they have no "
            "date, and are forecast as if played next."
        )
    views = forecast.members.loc[shown.index]
    items = [*schedule.notes, *_items(shown, views, is_dated=bool(len(soon)))]
    if "team_news" in shown:
        note = "An absence costs the difference that this one player's return would make."
        items.append(Table("team_news", "Team news", shown[[*_FIXTURE[1:], "team_news"]], note))
    section = Section("Coming fixtures", items, order=10, headline=headline)
    return Content([section], exports={"forecast": table})


def _items(
    shown: pd.DataFrame, views: pd.DataFrame, *, is_dated: bool
) -> list[str | Table | Figure]:
    fixture = _FIXTURE if is_dated else _FIXTURE[1:]
    formats = {
        name: ".0%" if name.startswith("p_") else ".2f" for name in shown.select_dtypes("float")
    }
    goals = {"home_expected_goals": "home_xg", "away_expected_goals": "away_xg"}
    outcomes = shown[[*fixture, *PROBABILITIES, *goals]].rename(columns=goals)
    markets = [name for name in formats if name not in [*PROBABILITIES, *goals]]
    title = "The next fixtures" if is_dated else "The first remaining pairings, by name"
    home_wins = views.set_index("member", append=True)["p_home"].unstack().rename_axis(columns=None)
    return [
        Figure("next_fixtures", title, partial(_draw_chances, shown.head(_MOST_SHOWN))),
        Table(
            "next_fixtures",
            "Probabilities and expected goals",
            outcomes,
            "Every fixture is in forecast.csv.",
            formats=formats | dict.fromkeys(goals.values(), ".2f"),
            in_terminal=True,
            summary_rows=_MOST_SHOWN,
        ),
        Table("likely_scores", "Likely scores", shown[[*_FIXTURE[1:], "likely_scores"]]),
        Table(
            "side_markets",
            "Side markets and fair odds",
            shown[[*_FIXTURE[1:], *markets]],
            "Totals, both teams to score, and the home side's handicaps. Fair odds are decimal, "
            "with no margin.",
            formats=formats,
        ),
        Table(
            "drivers",
            "What drives each forecast",
            shown[[*_FIXTURE[1:], "drivers"]].join(home_wins),
            "Drivers are in goals, and add up to the expected margin. Beside them is each "
            "member's chance of a home win.",
            formats=dict.fromkeys(home_wins, ".0%"),
        ),
    ]


def _draw_chances(shown: pd.DataFrame) -> "Drawing":
    figure = new_figure(8, 0.7 + 0.32 * len(shown))
    plot = figure.subplots()
    rows, left = range(len(shown)), 0
    for outcome, colour in OUTCOME_COLOURS.items():
        chances = shown[f"p_{outcome}"].to_numpy()
        bars = plot.barh(rows, chances, left=left, color=colour, label=outcome, edgecolor="white")
        labels = [percent(chance, 0) if chance > 0.05 else "" for chance in chances]
        plot.bar_label(bars, labels, label_type="center", color="white", fontsize=9)
        left = left + chances
    plot.set(xlim=(0, 1), ylim=(len(shown) - 0.5, -0.5), xticks=[])
    plot.set_yticks(rows, shown["home_team"])
    visitors = plot.secondary_yaxis("right")
    visitors.set_yticks(rows, shown["away_team"])
    for each in (plot, visitors):
        each.spines[:].set_visible(False)
        each.tick_params(length=0)
    figure.legend(loc="outside upper center", ncols=3)
    return figure
