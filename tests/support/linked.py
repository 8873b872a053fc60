"""Invented matches across competitions, with known strengths."""

import numpy as np
import pandas as pd

from support.leagues import rounds

KEYS = ["league", "season", "date", "home_team", "away_team"]
LEAGUE_LEVELS = {"North": 0.6, "South": -0.6, "Island": 0}


def played(rng, rows):
    """Matches from rows of the keys, `neutral` and the home side's lead in strength."""
    matches = pd.DataFrame(rows, columns=[*KEYS, "neutral", "lead"])
    half = (matches.pop("lead") + 0.3 * ~matches["neutral"]) / 2
    matches["home_goals"], matches["away_goals"] = rng.poisson(
        np.exp(0.27 + np.array([half, -half]))
    )
    return matches.sort_values("date", kind="stable", ignore_index=True)


def continent(*, seasons=2, ties=14, seed=0):
    """Three leagues of eight clubs. A cup joins North, South and `Wanderers`, who have none."""
    rng = np.random.default_rng(seed)
    strength = {
        f"{league} {club}": level + 0.1 * (3.5 - club)
        for league, level in LEAGUE_LEVELS.items()
        for club in range(8)
    } | {"Wanderers": -0.5}
    rows = []
    for year in range(2015, 2015 + seasons):
        for week, pairs in enumerate(rounds(8)):
            day = pd.Timestamp(year, 8, 1) + pd.Timedelta(days=14 * week)
            for league in LEAGUE_LEVELS:
                rows += [(league, year, day, f"{league} {h}", f"{league} {a}") for h, a in pairs]
            cup = [
                (f"North {rng.integers(3)}", f"South {rng.integers(3)}"),
                ("Wanderers", "North 3"),
            ]
            for pair in cup[: (week < ties) * (1 + (week % 4 == 1))]:
                sides = pair[:: (-1) ** week]
                rows.append(("Continental Cup", year, day + pd.Timedelta(days=4), *sides))
    return played(
        rng,
        [
            (name, str(year), day, h, a, False, strength[h] - strength[a])
            for name, year, day, h, a in rows
        ],
    )


def nations(*, teams=16, days=50, seed=0):
    """Friendlies and tournaments with random pairings, and each team's true strength."""
    rng = np.random.default_rng(seed)
    strength = pd.Series(rng.normal(0, 0.8, teams), [f"Land {team}" for team in range(teams)])
    rows = []
    for number in range(days):
        day = pd.Timestamp(2010, 1, 1) + pd.Timedelta(days=30 * number)
        league = ["Friendly", "Gold Cup", "Mundialito"][number % 3]
        rows += [
            (league, str(day.year), day, h, a, league == "Gold Cup", strength[h] - strength[a])
            for h, a in rng.permutation(strength.index)[: teams // 2 * 2].reshape(-1, 2)
        ]
    return played(rng, rows), strength
