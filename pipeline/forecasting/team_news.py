"""What team news did to each forecast, in words."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from pitchcast.pipeline.features.team_news import NEWS_COLUMNS
from pitchcast.pipeline.features.team_news_table import PlayerNews

_FIXTURE = ["date", "home_team", "away_team"]
_LEAST_COST = 0.002
"""A smaller loss in a club's chance of winning is not worth a mention."""
_MOST_NAMED = 8


def describe_news(
    news: PlayerNews, fixtures: pd.DataFrame, forecast: Callable[[pd.DataFrame], pd.DataFrame]
) -> pd.Series:
    """For each fixture: where its news is from, how old it is, and what each absence costs.

    `fixtures` have the `news_` columns, and `forecast` gives such fixtures' probabilities. An
    absence costs the difference that this one player's return would make.
    """
    texts = pd.Series([_no_news(news, day) for day in fixtures["date"]], fixtures.index, "str")
    known = fixtures[fixtures[NEWS_COLUMNS].notna().any(axis=1)]
    if known.empty:
        return texts
    places = news.matches[_FIXTURE].assign(place=np.arange(len(news.matches)))
    positions = known[_FIXTURE].merge(places.drop_duplicates(_FIXTURE))["place"].to_numpy()
    absences = news.fixtures.absences(positions)
    match = absences["match"].to_numpy()
    returns = known.iloc[match].assign(**{name: absences[name].to_numpy() for name in NEWS_COLUMNS})
    without = known.assign(**dict.fromkeys(NEWS_COLUMNS, np.nan))
    cases = pd.concat([known, without, returns], ignore_index=True)
    wins = forecast(cases)[["p_home", "p_away"]].to_numpy()
    actual, plain, returned = np.split(wins, [len(known), 2 * len(known)])
    is_away = (absences["team"].to_numpy() == returns["away_team"].to_numpy()).astype(int)
    absences["change"] = (actual[match] - returned)[np.arange(len(match)), is_away]

    squads = news.fixtures.squads(positions)
    for number, (label, fixture) in enumerate(known.iterrows()):
        source = _source(news, squads[squads["match"] == number], fixture["date"])
        effect = _effect(fixture, actual[number, 0] - plain[number, 0])
        named = _named(absences[match == number])
        texts[label] = " ".join(filter(None, [source, effect, named]))
    return texts


def _no_news(news: PlayerNews, day: pd.Timestamp) -> str:
    if pd.isna(day):
        return "No team news: the fixture has no date."
    earlier = news.data.news_days[news.data.news_days <= day]
    if earlier.empty:
        return "No team news for this fixture."
    return (
        f"No team news for this fixture. The latest on any club is of {_dated(earlier[-1], day)}."
    )


def _source(news: PlayerNews, squads: pd.DataFrame, day: pd.Timestamp) -> str:
    parts = []
    announced = squads.loc[squads["is_announced"], "team"].unique()
    if len(announced):
        parts.append("announced line-ups" if len(announced) == 2 else f"{announced[0]}'s line-up")
    if squads["updated"].notna().any():
        parts.append(f"player news of {_dated(squads['updated'].min(), day)}")
    elif squads["is_early"].any():
        parts.append(f"player news for {_dated(day, day)}")
    if squads["is_typed"].any():
        parts.append("typed absences")
    if not squads["is_early"].any() and len(announced) < 2:
        rows = news.data.table
        listed = rows.loc[rows["team"].isin(squads["team"]) & (rows["date"] < day), "date"]
        parts.append(f"the squads of {_dated(listed.max(), day)}")
    return f"From {' and '.join(parts)}."


def _dated(then: pd.Timestamp, day: pd.Timestamp) -> str:
    days = (day - then).days
    age = f"{days:,} day{'s' * (days > 1)} before the match" if days else "the day of the match"
    return f"{then:%Y-%m-%d} ({age})"


def _effect(fixture: pd.Series, change: float) -> str:
    if change == 0 and fixture[NEWS_COLUMNS].any():
        return "It moves nothing: no member has learned from earlier matches with team news."
    return f"In all, {fixture['home_team']}'s chance of winning moves by {_points(change)}."


def _named(absences: pd.DataFrame) -> str:
    shown = absences[absences["is_typed"] | (absences["change"] <= -_LEAST_COST)]
    shown = shown.sort_values(["is_typed", "change"], ascending=[False, True])
    costs = [
        f"{row.name} ({row.team}, {_status(row.availability)}) {_points(row.change)}"
        for row in shown.head(max(_MOST_NAMED, shown["is_typed"].sum())).itertuples()
    ]
    return f"Absences, in their own club's chance of winning: {'; '.join(costs)}." if costs else ""


def _status(availability: float) -> str:
    if availability == 0:
        return "out"
    return f"{availability:.0%} to play" if availability < 1 else "not starting"


def _points(change: float) -> str:
    return f"{round(100 * change, 1) + 0:+.1f} points"
