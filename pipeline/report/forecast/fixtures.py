"""The report on the fixtures still to be played."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from pitchcast.models.outcomes import PROBABILITIES
from pitchcast.pipeline.forecasting.fixtures import FixtureForecasts
from pitchcast.pipeline.forecasting.schedule import Schedule
from pitchcast.pipeline.forecasting.season import SeasonForecast
from pitchcast.pipeline.matches.clubs import clubs_in
from pitchcast.pipeline.matches.schema import ODDS
from pitchcast.pipeline.report.cells import percent
from pitchcast.pipeline.report.content import (
    Content,
    Figure,
    Masthead,
    Panel,
    RunInfo,
    Section,
    Table,
)
from pitchcast.pipeline.report.drawing import OUTCOME_COLOURS, new_figure
from pitchcast.pipeline.report.forecast.cards import IMPORTANCE, Card, fixture_cards
from pitchcast.pipeline.report.forecast.record import record_section
from pitchcast.pipeline.report.forecast.words import adjustment_note, listed, long_date

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Drawing

_TEMPLATE = "forecast/fixtures.html"
_MOST_SHOWN = 24
_MOST_UNDATED = 10
_MOST_LATER = 600
_INFORMATION = {
    "results": "results",
    "stats": "results and statistics",
    "past_odds": "results and past odds",
    "odds": "the fixtures' own odds, and results",
}
_FIXTURE = ["date", "home_team", "away_team"]


def describe_fixtures(
    info: RunInfo,
    forecast: FixtureForecasts,
    schedule: Schedule,
    simulate: SeasonForecast | None = None,
) -> Content:
    table, masthead = forecast.table, _masthead(info, forecast, schedule)
    items: list[str | Panel | Table | Figure] = [*schedule.notes]
    headline = ""
    if table.empty:
        items += [] if simulate and simulate.is_over else ["None is known."]
    else:
        dates = table["date"].dropna()
        soon = dates[dates < dates.min() + pd.Timedelta(days=info.config.forecast.days)].index
        if len(schedule.undated):
            items.append(
                f"{len(schedule.undated):,} of the {len(table):,} fixtures are pairings that no "
                "fixture list holds, so they have no date, and are forecast as if played next."
            )
        items += _panels(fixture_cards(forecast, simulate), list(soon), has_stakes=bool(simulate))
        shown = table.loc[soon] if len(soon) else table.head(_MOST_SHOWN)
        files = _files(shown, forecast.members.loc[shown.index], is_dated=bool(len(soon)))
        items += [replace(each, on_page=False) for each in files]
    if simulate is None:
        headline = f"Forecasts of {len(table):,} fixtures."
        headline += adjustment_notes(info, clubs_in(schedule.season))
    section = Section("Coming fixtures", items, order=11, headline=headline, masthead=masthead)
    exports = {"forecast": table, "ratings": forecast.ratings}
    return Content([section, record_section(forecast.record)], exports)


def adjustment_notes(info: RunInfo, teams: Collection[str]) -> str:
    """A sentence, after a space, for each adjustment that still bears on one of `teams`."""
    return "".join(
        f" {adjustment_note(each)}"
        for each in info.config.adjustments
        if each.team in teams and (each.last or info.today) >= info.today
    )


def _masthead(info: RunInfo, forecast: FixtureForecasts, schedule: Schedule) -> Masthead:
    name = schedule.rules.name
    is_dated = schedule.label[:4] in name or name[-4:].isdigit()
    dateline = (
        f"{'As of ' * info.backdated}{long_date(info.today)} · from "
        f"{_INFORMATION[forecast.information]} up to {long_date(forecast.last_result)}"
    )
    return Masthead(name if is_dated else f"{name} {schedule.label}", dateline)


def _panels(cards: dict[int, Card], soon: list[int], *, has_stakes: bool) -> list[Panel]:
    """Those that come `soon` or, if none has a date, those that matter most. Then the rest."""
    title = "" if soon or not has_stakes else "Those that matter most"
    first = soon or sorted(cards, key=lambda index: -cards[index].importance)[:_MOST_UNDATED]
    later = [card for index, card in cards.items() if index not in set(first)]
    note = "A bar shows each side's chance of winning, with the draw between. Open one for more."
    if has_stakes:
        note += (
            " Dots show how far a win rather than a defeat moves a side's chances for the season: "
            f"by at least {listed(f'{100 * least:.0f}' for least in IMPORTANCE)} percentage points."
        )
    panels = [Panel(_TEMPLATE, [cards[index] for index in first], title, note)]
    if later:
        note = "The rest are in forecast.csv." if len(later) > _MOST_LATER else ""
        title = f"{len(later):,} more fixture{'s' * (len(later) > 1)}"
        panels.append(Panel(_TEMPLATE, later[:_MOST_LATER], title, note, folded=True))
    return panels


def _files(shown: pd.DataFrame, views: pd.DataFrame, *, is_dated: bool) -> list[Table | Figure]:
    """The next fixtures for `tables/`, `figures/` and the terminal."""
    fixture = _FIXTURE if is_dated else _FIXTURE[1:]
    formats = {
        name: ".0%" if name.startswith("p_") else ".2f" for name in shown.select_dtypes("float")
    }
    goals = {"home_expected_goals": "home_xg", "away_expected_goals": "away_xg"}
    outcomes = shown[[*fixture, *PROBABILITIES, *goals]].rename(columns=goals)
    markets = [name for name in formats if name not in [*PROBABILITIES, *goals, *ODDS]]
    title = "The next fixtures" if is_dated else "The first remaining pairings, by name"
    home_wins = views.set_index("member", append=True)["p_home"].unstack().rename_axis(columns=None)
    news = shown.filter([*_FIXTURE[1:], "team_news"])
    return [
        *([Table("team_news", "Team news", news)] if "team_news" in news else []),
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
