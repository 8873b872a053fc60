"""The answer of `pitchcast predict`, for people and for scripts."""

import json
from collections.abc import Iterator
from typing import Any

import pandas as pd

from pitchcast.models.outcomes import PROBABILITIES
from pitchcast.pipeline.forecasting.one_match import Lines, MatchForecast
from pitchcast.pipeline.matches.schema import ODDS
from pitchcast.pipeline.report.cells import percent
from pitchcast.pipeline.report.content import Table

_FORMATS = {
    **dict.fromkeys(["probability", "p_win", "p_push", "p_lose"], ".1%"),
    **dict.fromkeys(["fair_odds", "listed_odds"], ".2f"),
    "line": "g",
}


def describe_match(forecast: MatchForecast, lines: Lines) -> Iterator[str | Table]:
    row = forecast.prices
    yield from forecast.notes
    names = {"home": f"{row['home_team']} win", "draw": "Draw", "away": f"{row['away_team']} win"}
    outcomes = pd.DataFrame(
        {"outcome": label, "probability": row[f"p_{name}"], "fair_odds": row[f"fair_{name}"]}
        for name, label in names.items()
    )
    if row[ODDS].notna().all():
        outcomes["listed_odds"] = row[ODDS].to_numpy(float)
    title = f"{row['home_team']} v {row['away_team']}, {row['date']:%Y-%m-%d}"
    title += ", on neutral ground" if forecast.neutral else ""
    yield Table("outcomes", title, outcomes, formats=_FORMATS)
    yield (
        f"\nExpected goals: {row['home_expected_goals']:.2f} to {row['away_expected_goals']:.2f}"
        f"\nLikely scores:  {row['likely_scores']}"
        f"\nOver 2.5 goals: {percent(row['p_over_2_5'])}"
        f"\nBoth score:     {percent(row['p_both_score'])}"
        f"\nDrivers:        {row['drivers']}"
    )
    if "team_news" in row:
        yield f"Team news:      {row['team_news']}"
    if len(markets := lines.priced(forecast)):
        yield Table("lines", "The lines that you asked for", markets, formats=_FORMATS)
    members = forecast.members.loc[:, "member":]
    yield Table("members", "The members' views", members, formats=dict.fromkeys(members, ".1%"))


def match_record(forecast: MatchForecast, lines: Lines) -> dict[str, Any]:
    """The same as plain data: the columns of `forecast.csv`, the members, lines and notes."""
    row = json.loads(forecast.prices.drop("date").to_json(double_precision=15))
    return row | {
        "date": f"{forecast.prices['date']:%Y-%m-%d}",
        "neutral": forecast.neutral,
        "members": forecast.members.set_index("member")[PROBABILITIES].to_dict("index"),
        "lines": json.loads(lines.priced(forecast).to_json(orient="records", double_precision=15)),
        "notes": forecast.notes,
    }
