"""Past seasons simulated from part-way, to see how often the intervals of final points held."""

import pandas as pd

from pitchcast.models.dynamic import DynamicStrength
from pitchcast.pipeline.forecasting.season import play_out, points_of
from pitchcast.pipeline.matches.guests import without_guests
from pitchcast.pipeline.matches.schema import KEYS

LEVELS = {"inside_50%": 0.5, "inside_80%": 0.8, "inside_90%": 0.9}
SHARES_PLAYED = (0, 0.25, 0.5, 0.75)


def replay_season(
    model: DynamicStrength,
    history: pd.DataFrame,
    season: pd.DataFrame,
    share: float,
    *,
    simulations: int = 4000,
    seed: int = 0,
) -> pd.DataFrame:
    """Simulate a finished `season` from the morning by which `share` of it had been played.

    A clone of `model` learns from the earlier days of `history`. The result has a row for each
    club: `season`, `played`, `team`, the `error` of its expected points, and for each of `LEVELS`
    whether its final points fell in that interval.
    """
    season = without_guests(season)
    day = season["date"].iloc[int(share * len(season))]
    known, to_come = season[season["date"] < day], season.loc[season["date"] >= day, KEYS]
    earlier = history[history["date"] < day]
    odds = play_out(model, earlier, known, to_come, seasons=simulations, seed=seed)
    final = points_of(season).reindex(odds.clubs).to_numpy()
    table = pd.DataFrame({"team": odds.clubs, "error": odds.expected_points - final})
    for name, level in LEVELS.items():
        low, high = odds.points_interval(level).T
        table[name] = (low <= final) & (final <= high)
    return table.assign(season=season["season"].iloc[0], played=f"{share:.0%}")


def coverage_table(clubs: pd.DataFrame) -> pd.DataFrame:
    """The share of `replay_season`'s rows inside each interval, overall and by starting point."""
    return pd.DataFrame(
        {"season_played": label, "club_seasons": len(part)}
        | part[list(LEVELS)].mean().to_dict()
        | {"mean_error": part["error"].abs().mean()}
        for label, part in [("all", clubs), *clubs.groupby("played")]
    )
