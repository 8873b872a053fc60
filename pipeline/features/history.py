"""Each club's record, looked up as it stood before each fixture."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from pitchcast.models.market import implied_probabilities
from pitchcast.pipeline.config.learning import FeatureSettings
from pitchcast.pipeline.matches.schema import CLOSING_ODDS, ODDS, SIDES
from pitchcast.pipeline.matches.standings import ranks_before

_FULLY_RESTED_DAYS = 14


def with_market(played: pd.DataFrame) -> pd.DataFrame:
    """Adds `home_market` and `away_market`: each side's chance of winning, by the last price."""
    closing, early = (
        implied_probabilities(played.reindex(columns=c)) for c in (CLOSING_ODDS, ODDS)
    )
    chances = np.where(np.isnan(closing), early, closing)
    return played.assign(home_market=chances[:, 0], away_market=chances[:, 2])


def describe_features(settings: FeatureSettings) -> Iterator[tuple[str, str]]:
    """The name and meaning of each feature. Each is a `home_` and an `away_` column."""
    count = settings.recent_matches
    for name in dict.fromkeys(settings.last_match):
        yield _last_name(name), f"{_words(name)} in its previous match"
    for name in dict.fromkeys(settings.recent):
        yield f"recent_{name}_for", f"Its mean {_words(name).lower()} over its last {count} matches"
        yield f"recent_{name}_against", "The same for its opponents in those matches"
    if settings.form:
        yield "form", f"Wins minus defeats in its last {settings.form} matches"
    if settings.rest_days:
        yield "rest_days", f"Days since its previous match, at most {_FULLY_RESTED_DAYS}"
    if settings.rank:
        yield "rank", "League position before the match"


def feature_columns(settings: FeatureSettings) -> list[str]:
    return [f"{side}_{name}" for side in SIDES for name, _ in describe_features(settings)]


def pre_match_features(
    played: pd.DataFrame, fixtures: pd.DataFrame, settings: FeatureSettings
) -> pd.DataFrame:
    """The features of each fixture, both ranks, and whether both clubs have a history."""
    club = ["league", "season", "team"] if settings.restart_each_season else ["team"]
    records = _records(with_market(played), club, settings)
    by_date = fixtures.sort_values("date", kind="stable")
    sides = []
    for side in SIDES:
        asked = by_date[["league", "season"]].assign(
            team=by_date[f"{side}_team"], date=by_date["date"].astype(records["date"].dtype)
        )
        found = pd.merge_asof(asked, records, on="date", by=club, allow_exact_matches=False)
        rest = (found["date"] - found["last_played"]).dt.days.clip(upper=_FULLY_RESTED_DAYS)
        sides.append(found.assign(rest_days=rest).set_index(by_date.index).add_prefix(f"{side}_"))
    table = pd.concat([*sides, ranks_before(played, fixtures)], axis=1).loc[fixtures.index]
    wanted = dict.fromkeys([*feature_columns(settings), "home_rank", "away_rank"])
    has_history = table[["home_last_played", "away_last_played"]].notna().all(axis=1)
    return table[list(wanted)].astype(float).assign(has_history=has_history)


def _records(played: pd.DataFrame, club: list[str], settings: FeatureSettings) -> pd.DataFrame:
    """One row for each club and match: what its features were once that match was over."""
    statistics = dict.fromkeys(["team", "goals", *settings.last_match, *settings.recent])
    views = [
        played[["league", "season", "date"]].assign(
            **{f"{name}_for": played[f"{side}_{name}"] for name in statistics},
            **{f"{name}_against": played[f"{other}_{name}"] for name in statistics},
        )
        for side, other in (SIDES, SIDES[::-1])
    ]
    long = pd.concat(views).sort_values("date", kind="stable", ignore_index=True)
    long = long.assign(
        team=long["team_for"], won=np.sign(long["goals_for"] - long["goals_against"])
    )
    own = long.groupby(club, sort=False)
    records = long[[*club, "date"]].assign(
        last_played=long["date"],
        form=own["won"].rolling(settings.form or 1, min_periods=1).sum().droplevel(club),
        **{_last_name(name): long[f"{name}_for"] for name in settings.last_match},
    )
    for column in (f"{name}_{part}" for name in settings.recent for part in ("for", "against")):
        means = own[column].rolling(settings.recent_matches, min_periods=1).mean()
        records[f"recent_{column}"] = means.droplevel(club)
    return records


def _last_name(statistic: str) -> str:
    # `home_goals` would read as the match's own score, and the others are features already.
    clashes = statistic in {"goals", "form", "rank", "rest_days", "league", "season", "date"}
    return f"last_{statistic}" if clashes else statistic


def _words(name: str) -> str:
    spelt = {"xg": "expected goals", "market": "chance of winning by the odds"}
    return spelt.get(name, name.replace("_", " ")).capitalize()
