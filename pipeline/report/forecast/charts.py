"""Odds and ratings over time, as lines in a box of 100 by 100 with its origin at the top left."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression

from pitchcast.pipeline.report.cells import percent
from pitchcast.pipeline.report.forecast.words import long_date, signed

SDS_IN_90_PERCENT = 1.645
_MOST_NAMED = 6
_LEAST_NAMED = 0.05
_LABEL_HEIGHT = 6.5
_MOST_TICKS = 5


@dataclass(frozen=True)
class OddsLine:
    team: str
    chance: float
    points: str
    label_at: float
    colour: int


@dataclass(frozen=True)
class OddsChart:
    title: str
    description: str
    lines: list[OddsLine]
    others: list[str]
    """The points of the lines that have no label."""
    levels: list[tuple[float, str]]
    ticks: list[tuple[float, str]]


@dataclass(frozen=True)
class Trend:
    team: str
    rating: str
    reach: str
    description: str
    points: str
    band: str


@dataclass(frozen=True)
class Trends:
    trends: list[Trend]
    zero: float
    first: str
    last: str


def odds_charts(chances: Mapping[str, pd.DataFrame]) -> list[OddsChart]:
    """A chart for each title, from a frame with a row for each date and a column for each team."""
    colours: dict[str, int] = {}
    return [_odds_chart(title, each, colours) for title, each in chances.items()]


def _odds_chart(title: str, chances: pd.DataFrame, colours: dict[str, int]) -> OddsChart:
    """A team keeps its colour from earlier charts where it can. `colours` is brought up to date."""
    days, latest, peaks = chances.index, chances.iloc[-1], chances.max()
    top = next(level for level in (0.2, 0.4, 0.6, 0.8, 1) if level >= peaks.max())
    x, y = _across(days, days), 100 - 100 * chances / top
    # Those in the running now come first, and then those who once were.
    interest = (latest + peaks / 2)[peaks >= min(_LEAST_NAMED, peaks.max())]
    named = latest[interest.nlargest(_MOST_NAMED).index].sort_values(ascending=False).index
    owners = {colours[team]: team for team in named[::-1] if team in colours}
    free = (colour for colour in range(_MOST_NAMED) if colour not in owners)
    colours |= {team: next(free) for team in named if team not in owners.values()}
    places = _spread(y[named].iloc[-1].to_numpy())
    lines = [
        OddsLine(team, latest[team], _points(x, y[team]), round(place, 1), colours[team])
        for team, place in zip(named, places, strict=True)
    ]
    moves = (
        f"{team} from {percent(chances[team].dropna().iloc[0], 0)} to {percent(latest[team], 0)}"
        for team in named
    )
    return OddsChart(
        title,
        f"{title}, since {long_date(days[0])}: {', '.join(moves)}.",
        lines,
        [_points(x, y[team]) for team in peaks.index[peaks >= 0.02].difference(named)],
        [(100 - 25 * step, f"{top * step / 4:.0%}") for step in range(5)],
        _ticks(days),
    )


def rating_trends(ratings: pd.DataFrame, teams: Iterable[str]) -> Trends:
    """`ratings` has `date`, `team`, `rating` and `sd`. All the charts share their scales."""
    reach = SDS_IN_90_PERCENT * ratings["sd"]
    low, high = (ratings["rating"] - reach).min(), (ratings["rating"] + reach).max()
    low, high = min(low, -0.1), max(high, 0.1)
    days = pd.DatetimeIndex(ratings["date"]).unique().sort_values()
    by_team, trends = ratings.assign(reach=reach).groupby("team"), []

    def height(goals: pd.Series | float) -> pd.Series:
        return 100 * (high - goals) / (high - low)

    for team in teams:
        own = by_team.get_group(team)
        x, rating, spread = _across(own["date"], days), own["rating"], own["reach"]
        first, last = signed(rating.iloc[0], 2), signed(rating.iloc[-1], 2)
        band = _points(x, height(rating + spread)), _points(x[::-1], height(rating - spread)[::-1])
        description = f"{team}: from {first} on {long_date(own['date'].iloc[0])} to {last}."
        line = _points(x, height(rating))
        trends.append(
            Trend(team, last, f"{spread.iloc[-1]:.2f}", description, line, " ".join(band))
        )
    return Trends(trends, round(height(0), 1), f"{days[0]:%b %Y}", f"{days[-1]:%b %Y}")


def _across(days: Iterable[pd.Timestamp], span: pd.DatetimeIndex) -> np.ndarray:
    return 100 * ((pd.DatetimeIndex(days) - span[0]) / (span[-1] - span[0])).to_numpy()


def _points(x: np.ndarray, y: pd.Series) -> str:
    return " ".join(f"{a:.1f},{b:.1f}" for a, b in zip(x, y, strict=True) if pd.notna(b))


def _spread(wanted: np.ndarray) -> np.ndarray:
    """The heights nearest to the rising `wanted` at which labels neither overlap nor stick out."""
    offsets = _LABEL_HEIGHT * np.arange(len(wanted))
    return isotonic_regression(wanted - offsets).x.clip(0, 100 - offsets[-1]) + offsets


def _ticks(span: pd.DatetimeIndex) -> list[tuple[float, str]]:
    days = pd.date_range(span[0], span[-1], freq="MS")
    if len(days) < 3:
        days = span[[0, -1]]
        texts = [f"{day.day} {day:%b}" for day in days]
    else:
        days = days[:: -(-len(days) // _MOST_TICKS)]
        texts = [f"{day:%b}" for day in days]
    return list(zip(_across(days, span).round(1), texts, strict=True))
