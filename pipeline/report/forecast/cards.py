"""Each fixture as a card: its chances and what is at stake, opening to the rest."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from pitchcast.models.market import implied_probabilities
from pitchcast.models.outcomes import PROBABILITIES
from pitchcast.pipeline.forecasting.fixtures import FixtureForecasts
from pitchcast.pipeline.forecasting.season import SeasonForecast
from pitchcast.pipeline.matches.schema import ODDS, SIDES
from pitchcast.pipeline.report.cells import percent
from pitchcast.pipeline.report.forecast.words import (
    in_a_sentence,
    is_bad,
    is_consolation,
    short_date,
    signed,
)

IMPORTANCE = (0.03, 0.1, 0.2)
"""The swings in a side's chance of a zone that earn one, two and three dots."""

_Row = Mapping[str, Any]
_Table = tuple[str, Sequence[str], list[Sequence[str]]]
"""A caption, the headings of all columns but the first, and rows."""


@dataclass(frozen=True)
class Card:
    day: str
    home: str
    away: str
    chances: dict[str, float]
    importance: int
    stake: str
    tables: list[_Table]
    news: str


def fixture_cards(forecast: FixtureForecasts, season: SeasonForecast | None) -> dict[int, Card]:
    """A card for each row of the forecast's table, by its index."""
    swings = season.swings.to_dict("index") if season else {}
    goals = season.zones if season else {}
    if season and season.tournament is not None:
        goals = goals | {c: name for c, name in season.rounds.items() if not is_consolation(c)}
    drivers = forecast.drivers.to_dict("index")
    views: dict[int, list[Sequence[str]]] = {}
    for index, name, *chances in forecast.members[["member", *PROBABILITIES]].itertuples():
        views.setdefault(index, []).append([name, *(percent(each, 0) for each in chances)])
    cards = {}
    for index, row in forecast.table.to_dict("index").items():
        stakes = _stakes(row, swings.get(index, {}), goals)
        size, team, zone = stakes[0] if stakes else (0, "", "")
        importance = sum(abs(size) >= least for least in IMPORTANCE)
        tables: list[_Table] = [
            _result(row),
            ("Likely scores", (), _scores(row)),
            ("Goals and handicaps", (), list(_markets(row))),
            ("What tilts it, in goals", (), _tilts(row, drivers.get(index, {}))),
            (
                "A win over a defeat, in percentage points",
                (),
                [[f"{who}, {what}", signed(100 * gap)] for gap, who, what in stakes[:5]],
            ),
            ("Each model's view", ("Home", "Draw", "Away"), views.get(index, [])),
        ]
        stake = f"{team}: {zone}" if importance else "Little at stake"
        day = row["date"]
        cards[index] = Card(
            f"{day:%A} {short_date(day)}" if pd.notna(day) else "No date yet",
            row["home_team"],
            row["away_team"],
            {name.removeprefix("p_"): row[name] for name in PROBABILITIES},
            importance,
            stake if index in swings else "",
            [table for table in tables if table[2]],
            row.get("team_news", ""),
        )
    return cards


def _stakes(row: _Row, swings: _Row, zones: Mapping[str, str]) -> list[tuple[float, str, str]]:
    """How far winning rather than losing moves a side's chance of a zone, largest first."""
    stakes = [
        (swing, row[f"{side}_team"], in_a_sentence(name))
        for side in SIDES
        for column, name in zones.items()
        if abs(swing := swings.get(f"{side}_{column.removeprefix('p_')}", 0)) >= 0.01
        # A win makes the play-offs less likely only because it leads to something better.
        and (swing > 0 or "play-off" not in name.lower() or is_bad(name))
    ]
    return sorted(stakes, key=lambda stake: -abs(stake[0]))


def _result(row: _Row) -> _Table:
    names = [f"{row['home_team']} win", "Draw", f"{row['away_team']} win"]
    columns = {
        "Chance": [percent(row[name], 0) for name in PROBABILITIES],
        "Fair odds": [f"{row[f'fair_{name[2:]}']:.2f}" for name in PROBABILITIES],
    }
    odds = [row[name] for name in ODDS]
    if pd.notna(odds).all():
        columns["Market odds"] = [f"{price:.2f}" for price in odds]
        columns["Market chance"] = [percent(p, 0) for p in implied_probabilities([odds])[0]]
    return "The result", list(columns), list(zip(names, *columns.values(), strict=True))


def _scores(row: _Row) -> list[Sequence[str]]:
    scores = re.findall(r"(\d+)-(\d+) \((\d+%)\)", row["likely_scores"])
    goals = f"{row['home_expected_goals']:.1f} to {row['away_expected_goals']:.1f}"
    return [*([f"{h}\N{EN DASH}{a}", chance] for h, a, chance in scores), ["Expected goals", goals]]


def _markets(row: _Row) -> Iterator[Sequence[str]]:
    names = {
        **{f"p_over_{goals}_5": f"Over {goals}.5 goals" for goals in (1, 2, 3)},
        "p_both_score": "Both score",
        "p_home_minus_1_5": f"{row['home_team']} {signed(-1.5, 1)}",
        "p_home_plus_1_5": f"{row['home_team']} {signed(1.5, 1)}",
    }
    for column, name in names.items():
        yield name, percent(row[column], 0)


def _tilts(row: _Row, goals: Mapping[str, float]) -> list[Sequence[str]]:
    return [
        [cause.capitalize(), f"{row['home_team' if tilt > 0 else 'away_team']} +{abs(tilt):.2f}"]
        for cause, tilt in sorted(goals.items(), key=lambda item: -abs(item[1]))
        if tilt
    ]
