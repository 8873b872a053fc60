"""The answer of `pitchcast predict`, for people and for scripts."""

import json
from collections.abc import Iterator
from typing import Any

import pandas as pd

from pitchcast.models.outcomes import PROBABILITIES
from pitchcast.pipeline.forecasting.one_match import MatchForecast
from pitchcast.pipeline.report.cells import percent
from pitchcast.pipeline.report.content import Table


def describe_match(forecast: MatchForecast) -> Iterator[str | Table]:
    row = forecast.prices
    yield from forecast.notes
    names = {"home": f"{row['home_team']} win", "draw": "Draw", "away": f"{row['away_team']} win"}
    outcomes = pd.DataFrame(
        {"outcome": label, "probability": row[f"p_{name}"], "fair_odds": row[f"fair_{name}"]}
        for name, label in names.items()
    )
    title = f"{row['home_team']} v {row['away_team']}, {row['date']:%Y-%m-%d}"
    title += ", on neutral ground" if forecast.neutral else ""
    yield Table("outcomes", title, outcomes, formats={"probability": ".1%", "fair_odds": ".2f"})
    yield (
        f"\nExpected goals: {row['home_expected_goals']:.2f} to {row['away_expected_goals']:.2f}"
        f"\nLikely scores:  {row['likely_scores']}"
        f"\nOver 2.5 goals: {percent(row['p_over_2_5'])}"
        f"\nBoth score:     {percent(row['p_both_score'])}"
        f"\nDrivers:        {row['drivers']}"
    )
    if "team_news" in row:
        yield f"Team news:      {row['team_news']}"
    members = forecast.members.loc[:, "member":]
    yield Table("members", "The members' views", members, formats=dict.fromkeys(members, ".1%"))


def match_record(forecast: MatchForecast) -> dict[str, Any]:
    """The same as plain data: the columns of `forecast.csv`, the members and the notes."""
    row = json.loads(forecast.prices.drop("date").to_json(double_precision=15))
    return row | {
        "date": f"{forecast.prices['date']:%Y-%m-%d}",
        "neutral": forecast.neutral,
        "members": forecast.members.set_index("member")[PROBABILITIES].to_dict("index"),
        "notes": forecast.notes,
    }
