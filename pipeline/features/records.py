"""Each club's record, looked up as it stood before each fixture."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from pitchcast.models.market import MarginMethod, implied_probabilities
from pitchcast.pipeline.config.features import FeatureSettings
from pitchcast.pipeline.matches.schema import CLOSING_ODDS, ODDS, SIDES
from pitchcast.pipeline.matches.standings import LeaguePositions

_FULLY_RESTED_DAYS = 14
# Records sort by club, then day, as one number. No two days are this far apart.
_DAYS_PER_CLUB = 1_000_000


@dataclass(frozen=True)
class LaggedFeature:
    """A feature of a club's earlier matches. It makes a `home_` and an `away_` column."""

    name: str
    setting: str
    """The key of `features` that asks for it."""
    statistic: str
    meaning: str

    @property
    def columns(self) -> list[str]:
        return [f"{side}_{self.name}" for side in SIDES]


def lagged_features(settings: FeatureSettings) -> Iterator[LaggedFeature]:
    count = settings.recent_matches
    for name in dict.fromkeys(settings.last_match):
        meaning = f"{_words(name)} in its previous match"
        yield LaggedFeature(_last_name(name), "last_match", name, meaning)
    for name in dict.fromkeys(settings.recent):
        meaning = f"Its mean {_words(name).lower()} over its last {count} matches"
        yield LaggedFeature(f"recent_{name}_for", "recent", name, meaning)
        meaning = "The same for its opponents in those matches"
        yield LaggedFeature(f"recent_{name}_against", "recent", name, meaning)
    meanings = {
        "form": f"Wins minus defeats in its last {settings.form} matches",
        "rest_days": f"Days since its previous match, at most {_FULLY_RESTED_DAYS}",
        "rank": "League position before the match",
    }
    for name, meaning in meanings.items():
        if getattr(settings, name):
            yield LaggedFeature(name, name, name, meaning)


def with_market(played: pd.DataFrame) -> pd.DataFrame:
    """Adds `home_market` and `away_market`: each side's chance of winning, by the last price."""
    chances = last_prices(played)
    return played.assign(home_market=chances[:, 0], away_market=chances[:, 2])


def last_prices(played: pd.DataFrame, margin: MarginMethod = "proportional") -> np.ndarray:
    """Home, draw and away by the closing odds, or else by the earlier odds, or else NaN."""
    closing, early = (played.reindex(columns=each).to_numpy(float) for each in (CLOSING_ODDS, ODDS))
    has_closing = np.isfinite(closing).all(axis=1, keepdims=True)
    return implied_probabilities(np.where(has_closing, closing, early), margin)


@dataclass(frozen=True)
class ClubSequences:
    """Where the clubs of some fixtures have their own earlier matches."""

    values: np.ndarray
    """A row for each club and match, by club and date: venue, and statistics for and against."""
    first: np.ndarray
    """For each fixture, the home and the away club's first row of `values`."""
    last: np.ndarray
    """Their last rows before the fixture's day. Less than `first` for a club with none."""

    def take(self, fixtures: np.ndarray | slice) -> "ClubSequences":
        return ClubSequences(self.values, self.first[fixtures], self.last[fixtures])

    def latest(self, length: int) -> tuple[np.ndarray, np.ndarray]:
        """Shape (fixtures, length, 2, columns), oldest first, and which of the steps exist."""
        rows = self.last[:, None, :] + np.arange(1 - length, 1)[:, None]
        exists = rows >= self.first[:, None, :]
        return self.values[np.where(exists, rows, -1)], exists


class ClubRecords:
    """The lagged features of any fixture, from the `played` matches of earlier days."""

    def __init__(self, played: pd.DataFrame, settings: FeatureSettings) -> None:
        self._settings = settings
        self._standings = LeaguePositions(played)
        self._codes: dict[object, int] = {}
        clubs = [self._codes.setdefault(club, len(self._codes)) for club in self._clubs(played)]
        keys = np.array(clubs, int) * _DAYS_PER_CLUB + np.tile(_day_numbers(played), 2)
        order = keys.argsort(kind="stable")
        self._keys = keys[order]
        self._matches = self._by_club(played).iloc[order].reset_index(drop=True)
        self._features = self._features_after_each_match()

    def lookup(self, fixtures: pd.DataFrame) -> tuple[dict[str, np.ndarray], ClubSequences]:
        """Each lagged feature and `rank`, with shape (fixtures, 2), and the clubs' sequences."""
        clubs = np.array([self._codes.get(club, -1) for club in self._clubs(fixtures)], int)
        starts = _DAYS_PER_CLUB * clubs.reshape(2, -1).T
        today = starts + _day_numbers(fixtures)[:, None]
        first, last = self._keys.searchsorted(starts), self._keys.searchsorted(today) - 1
        # The row at -1 is empty, for clubs with no earlier match.
        rows = np.where(last >= first, last, -1)
        found = {name: values[rows] for name, values in self._features.items()}
        found["rest_days"] = np.minimum(today - found.pop("key"), _FULLY_RESTED_DAYS)
        found["rank"] = self._standings.ranks_before(fixtures)
        return found, ClubSequences(self._sequence_values, first, last)

    def _clubs(self, matches: pd.DataFrame) -> list[object]:
        """The home clubs, then the away clubs. A club is new each season if features restart."""
        teams = matches["home_team"].tolist() + matches["away_team"].tolist()
        if not self._settings.restart_each_season:
            return teams
        leagues, seasons = (2 * matches[name].tolist() for name in ("league", "season"))
        return list(zip(leagues, seasons, teams, strict=True))

    def _by_club(self, played: pd.DataFrame) -> pd.DataFrame:
        """Every match as its home club saw it, and then as its away club did."""
        statistics = dict.fromkeys(["goals", *self._settings.last_match, *self._settings.recent])
        if "market" in statistics:
            played = with_market(played)
        at_home = 1.0 - np.asarray(played.get("neutral", np.zeros(len(played))), float)
        columns = {"venue": np.concatenate([at_home, -at_home])}
        for name in statistics:
            pair = played.reindex(columns=[f"{side}_{name}" for side in SIDES]).to_numpy(float).T
            columns |= {f"{name}_for": pair.ravel(), f"{name}_against": pair[::-1].ravel()}
        return pd.DataFrame(columns)

    def _features_after_each_match(self) -> dict[str, np.ndarray]:
        settings, matches = self._settings, self._matches
        clubs = self._keys // _DAYS_PER_CLUB
        won = np.sign(matches["goals_for"] - matches["goals_against"])
        features = {
            "key": self._keys,
            "form": won.groupby(clubs).rolling(settings.form or 1, min_periods=1).sum(),
            **{_last_name(name): matches[f"{name}_for"] for name in settings.last_match},
        }
        recent = [f"{name}_{part}" for name in settings.recent for part in ("for", "against")]
        if recent:
            own = matches[list(dict.fromkeys(recent))].groupby(clubs)
            means = own.rolling(settings.recent_matches, min_periods=1).mean()
            features |= {f"recent_{name}": means[name] for name in means}
        return {name: np.append(values, np.nan) for name, values in features.items()}

    @cached_property
    def _sequence_values(self) -> np.ndarray:
        return np.vstack([self._matches, np.full(self._matches.shape[1], np.nan)])


def _day_numbers(matches: pd.DataFrame) -> np.ndarray:
    days = matches["date"].to_numpy().astype("datetime64[D]").astype(int)
    return days + _DAYS_PER_CLUB // 2


def _last_name(statistic: str) -> str:
    # `home_goals` would read as the match's own score, and the others are features already.
    clashes = statistic in {"goals", "form", "rank", "rest_days", "league", "season", "date", "key"}
    return f"last_{statistic}" if clashes else statistic


def _words(name: str) -> str:
    spelt = {"xg": "expected goals", "market": "chance of winning by the odds"}
    return spelt.get(name, name.replace("_", " ")).capitalize()
