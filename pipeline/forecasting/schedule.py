"""The schedule stage: the listed fixtures, and the pairings that no list holds."""

from collections import Counter
from dataclasses import dataclass
from itertools import combinations

import pandas as pd

from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.forecasting.rules import rules_of
from pitchcast.pipeline.forecasting.typed_fixtures import clubs_in
from pitchcast.pipeline.matches.schema import is_played
from pitchcast.pipeline.running.context import Run

_GIVE_A_LIST = "Add a fixture list with --matches, or set season.rounds to ignore the format."


@dataclass(frozen=True)
class Schedule:
    matches: pd.DataFrame
    """The match table with the added pairings, which are dated on the first day to come."""
    undated: pd.Index
    """The added rows."""
    season: pd.DataFrame
    """The league's rows of the running season."""
    doubt: str
    """Why the rest of the season is not known in full, if it is not."""


def complete_schedule(run: Run, matches: pd.DataFrame) -> Schedule:
    own = matches[matches["league"] == run.league]
    played = own[is_played(own)]
    if played.empty:
        raise InputError(
            f"The data hold no {run.league} result before {run.today} to learn from. "
            "Add earlier seasons with --matches."
        )
    label = (
        own["season"].iloc[-1]
        if len(played) == len(own)
        else own["season"][~is_played(own)].iloc[0]
    )
    season, earlier = own[own["season"] == label], own[own["season"] < label]
    previous = earlier[earlier["season"] == earlier["season"].max()]
    rounds = rules_of(run.league, run.config.season).rounds
    doubt = _doubt(season, previous, rounds, is_set=run.config.season.rounds is not None)
    pairings = [] if doubt or not rounds else _missing_pairings(season, rounds)
    if not pairings and is_played(season).all():
        last = f"{played['date'].max():%Y-%m-%d}"
        raise InputError(
            f"{run.league} {label}: {doubt}"
            if doubt
            else f"{run.league} {label} ended on {last}, and the data hold no later fixture. Add "
            "the new season's fixture list, or forecast from an earlier day with --as-of."
        )
    first_day = max(pd.Timestamp(run.today), played["date"].max() + pd.Timedelta(days=1))
    added = pd.DataFrame(pairings, columns=["home_team", "away_team"]).assign(
        league=run.league, season=label, date=first_day
    )
    # A later season's list would make that the one to forecast.
    kept = matches[(matches["league"] != run.league) | (matches["season"] <= label)]
    table = pd.concat([kept, added.astype(matches.dtypes[added.columns])], keys=["listed", "added"])
    table = table.sort_values(["date", "home_team"], kind="stable")
    is_added = table.index.get_level_values(0) == "added"
    table = table.reset_index(drop=True)
    running = table[(table["league"] == run.league) & (table["season"] == label)]
    return Schedule(table, table.index[is_added], running, doubt)


def _meetings(season: pd.DataFrame) -> Counter:
    return Counter(zip(season["home_team"], season["away_team"], strict=True))


def _doubt(
    season: pd.DataFrame, previous: pd.DataFrame, rounds: int | None, *, is_set: bool
) -> str:
    clubs = len(clubs_in(season))
    if rounds is None:
        # The pairings after a split cannot be foreseen, but a whole season's list has them.
        if is_played(season).all() or not 0 < 0.95 * len(previous) <= len(season):
            return (
                f"this league's season splits, so its pairings cannot be foreseen. {_GIVE_A_LIST}"
            )
        return ""
    if len(season) < clubs and clubs < max(len(clubs_in(previous)), 4):
        return (
            f"only {clubs} clubs have appeared so far, so the rest of the season is unknown. "
            "Add a fixture list with --matches."
        )
    for matches in [] if is_set else [season, previous]:
        hosted = _meetings(matches)
        extra = sum(max(count + hosted[pair[::-1]] - rounds, 0) for pair, count in hosted.items())
        # A few play-off matches do not make another format.
        if extra > 0.1 * len(matches):
            return f"clubs meet more than {rounds} times, so this is no round robin. {_GIVE_A_LIST}"
    return ""


def _missing_pairings(season: pd.DataFrame, rounds: int) -> list[tuple[str, str]]:
    hosted = _meetings(season)
    missing = []
    for number, pair in enumerate(combinations(clubs_in(season), 2)):
        # Whoever has hosted less is next; when level, pairs take turns.
        venues = (pair, pair[::-1]) if number % 2 else (pair[::-1], pair)
        for _ in range(rounds - hosted[pair] - hosted[pair[::-1]]):
            missing.append(min(venues, key=hosted.__getitem__))
            hosted[missing[-1]] += 1
    return missing
