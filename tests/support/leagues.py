"""A seeded league generator: invented matches in the shape of the match table."""

import numpy as np
import pandas as pd
from scipy.stats import skellam


def rounds(clubs):
    """A double round robin, by the circle method."""
    order = list(range(clubs))
    first_half = []
    for number in range(clubs - 1):
        pairs = [(order[i], order[-1 - i]) for i in range(clubs // 2)]
        first_half.append([pair[::-1] if number % 2 else pair for pair in pairs])
        order.insert(1, order.pop())
    return first_half + [[pair[::-1] for pair in pairs] for pairs in first_half]


def generate_league(*, seasons=5, clubs=10, first_year=2014, league="E0", seed=0):
    """Matches with statistics and odds. One new club replaces an old one each season."""
    rng = np.random.default_rng(seed)
    names = [f"{league} Club {number:02}" for number in range(clubs)]
    strength = rng.normal(0, 0.3, clubs)
    rows = []
    for year in range(first_year, first_year + seasons):
        schedule = rounds(clubs)
        for number, pairs in enumerate(schedule):
            saturday = pd.Timestamp(year, 8, 15) + pd.Timedelta(days=number * 270 // len(schedule))
            for place, (home, away) in enumerate(pairs):
                day = saturday + pd.Timedelta(days=place % 2)
                season = f"{year}/{(year + 1) % 100:02}"
                edge = strength[home] - strength[away]
                rows.append((league, season, day, names[home], names[away], edge))
        strength += rng.normal(0, 0.08, clubs)
        weakest = strength.argmin()
        names[weakest], strength[weakest] = f"{league} Town {year}", rng.normal(-0.2, 0.1)
    matches = pd.DataFrame(
        rows, columns=["league", "season", "date", "home_team", "away_team", "edge"]
    )
    edge = matches.pop("edge").to_numpy()
    measured = pd.DataFrame(_results(rng, edge) | _prices(rng, edge), dtype=float)
    return matches.join(measured).sort_values(["date", "home_team"], ignore_index=True)


def _rates(edge):
    return np.exp(0.4 + edge), np.exp(0.1 - edge)


def _results(rng, edge):
    share = np.clip(50 + 18 * edge + rng.normal(0, 6, len(edge)), 15, 85).round(1)
    columns = {}
    for side, rate, possession in zip(
        ("home", "away"), _rates(edge), (share, (100 - share).round(1)), strict=True
    ):
        goals = rng.poisson(rate)
        on_target = goals + rng.poisson(2 * rate)
        passes = rng.poisson(9 * possession)
        values = {
            "goals": goals,
            "possession": possession,
            "shots_on_target": on_target,
            "shots": on_target + rng.poisson(3 + 3 * rate),
            "touches": passes + rng.poisson(200, len(edge)),
            "passes": passes,
            "tackles": rng.poisson(18, len(edge)),
            "clearances": rng.poisson(45 - 0.4 * possession),
            "corners": rng.poisson(2 + 2 * rate),
            "xg": rng.gamma(6, rate / 6).round(2),
        }
        columns |= {f"{side}_{name}": value for name, value in values.items()}
    return columns


def _prices(rng, edge):
    columns = {}
    for kind, error in (("odds", 0.06), ("closing", 0.03)):
        home, away = _rates(edge + rng.normal(0, error, len(edge)))
        chances = {
            "home": skellam.sf(0, home, away),
            "draw": skellam.pmf(0, home, away),
            "away": skellam.cdf(-1, home, away),
        }
        for outcome, chance in chances.items():
            columns[f"{kind}_{outcome}"] = np.maximum(1 / (1.05 * chance), 1.01).round(2)
    return columns
