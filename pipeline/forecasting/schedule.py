"""The running season: its listed fixtures, and the pairings that no list holds."""

from collections import Counter
from dataclasses import dataclass
from datetime import date
from difflib import get_close_matches
from itertools import combinations

import numpy as np
import pandas as pd

from pitchcast.pipeline.config.forecasting import SeasonSettings
from pitchcast.pipeline.errors import InputError, NothingToForecastError
from pitchcast.pipeline.forecasting.rules import rules_of
from pitchcast.pipeline.forecasting.typed_fixtures import clubs_in
from pitchcast.pipeline.matches.guests import guests_in, without_guests
from pitchcast.pipeline.matches.schema import is_played

_LONGEST_BREAK = pd.Timedelta(days=60)
_GIVE_A_LIST = (
    "Add a fixture list with --matches that runs to the season's end, or set season.rounds to "
    "play a plain round robin."
)


@dataclass(frozen=True)
class Schedule:
    league: str
    matches: pd.DataFrame
    """The match table with the added pairings, which are dated on the first day to come."""
    undated: pd.Index
    """The added rows."""
    season: pd.DataFrame
    """The league's rows of the running season."""
    doubt: str
    """Why the rest of the season is not known in full, if it is not."""
    notes: list[str]
    """What readers of the forecasts must be told."""


def running_season(
    matches: pd.DataFrame, league: str, settings: SeasonSettings, *, today: date, backdated: bool
) -> Schedule:
    own = matches[matches["league"] == league]
    played = own[is_played(own)]
    if played.empty:
        raise NothingToForecastError(
            f"The data hold no {league} result before {today} to learn from. "
            "Add earlier seasons with --matches."
        )
    seasons = {str(name): rows for name, rows in own.groupby("season")}
    unfinished = (n for n, rows in seasons.items() if not is_played(without_guests(rows)).all())
    label = next(unfinished, max(seasons))
    earlier = own[own["season"] < label]
    previous = without_guests(earlier[earlier["season"] == earlier["season"].max()])
    notes = _check_clubs(seasons[label], previous, matches[is_played(matches)])
    rules, season = rules_of(league, settings), without_guests(seasons[label])
    doubt = _doubt(season, previous, rules.rounds, is_set=settings.rounds is not None)
    if backdated and not (doubt and rules.rounds):
        season = _as_drawn(season, max(rules.rounds or 0, rules.rounds_before_split))
        doubt = _doubt(season, previous, rules.rounds, is_set=True)
    pairings = [] if doubt or not rules.rounds else _missing_pairings(season, rules.rounds)
    last = played["date"].max()
    if not pairings and is_played(season).all():
        raise NothingToForecastError(
            f"{league} {label}: {doubt}"
            if doubt
            else f"{league} {label} ended on {last:%Y-%m-%d}, and the data hold no later "
            "fixture. Add the new season's fixture list, or forecast from an earlier day with "
            "--as-of."
        )
    first_day = max(pd.Timestamp(today), last + pd.Timedelta(days=1))
    if pairings and is_played(season).any() and first_day - last > _LONGEST_BREAK:
        notes.append(
            f"The last {league} result is {(first_day - last).days} days old, so the pairings "
            "that are left may have been played. Bring the data up to date."
        )

    added = pd.DataFrame(pairings, columns=["home_team", "away_team"]).assign(
        league=league, season=label, date=first_day
    )
    # Any other fixture is not to be forecast, and a later season's would make that the test.
    other = own.index[~is_played(own) | (own["season"] > label)].difference(season.index)
    table = pd.concat([matches.drop(other), added.astype(matches.dtypes[added.columns])])
    is_added = np.arange(len(table)) >= len(table) - len(added)
    table = table.assign(added=is_added, running=is_added | table.index.isin(season.index))
    table = table.sort_values(["date", "home_team"], kind="stable", ignore_index=True)
    undated, running = table.index[table.pop("added")], table.pop("running")
    return Schedule(league, table, undated, table[running], doubt, notes)


def _check_clubs(season: pd.DataFrame, previous: pd.DataFrame, results: pd.DataFrame) -> list[str]:
    """Refuse a misspelt club, which would join the league, and say which are new or left out."""
    clubs, guests = clubs_in(season), guests_in(season)
    strangers = sorted(set(clubs) - set(clubs_in(results)))
    one_too_many = 0 < len(clubs_in(previous)) < len(clubs) - len(guests)
    suspects = {*guests, *(strangers if one_too_many else [])}
    for name in sorted(suspects):
        if near := get_close_matches(name, set(clubs) - suspects, n=1, cutoff=0.8):
            match = season[(season["home_team"] == name) | (season["away_team"] == name)].iloc[0]
            raise InputError(
                f"{match['home_team']} v {match['away_team']} on {match['date']:%Y-%m-%d}: "
                f"'{name}' would be an extra club in {match['league']} {match['season']}. Did you "
                f"mean '{near[0]}'? Correct the file, or add the spelling to matches.aliases."
            )
    notes = {
        "Left out, with too few matches to belong to the league": guests,
        "Rated as newcomers, with no result in the data": sorted(set(strangers) - set(guests)),
    }
    return [f"{what}: {', '.join(names)}." for what, names in notes.items() if names]


def _as_drawn(season: pd.DataFrame, rounds: int) -> pd.DataFrame:
    """Until the regular rounds are over, later pairings would give away how those ended."""
    pairs = np.sort(season[["home_team", "away_team"]].to_numpy(), axis=1)
    is_regular = season.groupby(list(pairs.T)).cumcount() < rounds
    return season if is_played(season)[is_regular].all() else season[is_regular | is_played(season)]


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
