"""League positions before each match."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from pitchcast.models.outcomes import league_points


class LeaguePositions:
    """Every league table of some played matches, as it stood on each morning.

    A rank is 1 plus the number of clubs strictly ahead on points, goal difference, then goals
    scored. Deductions are ignored.
    """

    def __init__(self, played: pd.DataFrame) -> None:
        self._played = played
        self._rows = played.groupby(["league", "season"]).indices
        self._seasons: dict[tuple[str, str], _SeasonTables] = {}

    def ranks_before(self, fixtures: pd.DataFrame) -> np.ndarray:
        """The home and away ranks in each fixture's league and season, with shape (n, 2)."""
        ranks = np.ones((len(fixtures), 2))
        clubs, days = _clubs(fixtures), fixtures["date"].to_numpy()
        places: dict[tuple[str, str], list[int]] = {}
        seasons = zip(fixtures["league"].tolist(), fixtures["season"].tolist(), strict=True)
        for place, season in enumerate(seasons):
            places.setdefault(season, []).append(place)
        for season in places.keys() & self._rows.keys():
            if season not in self._seasons:
                self._seasons[season] = _SeasonTables.of(self._played.iloc[self._rows[season]])
            own = places[season]
            ranks[own] = self._seasons[season].ranks(clubs[own], days[own])
        return ranks


@dataclass(frozen=True)
class _SeasonTables:
    clubs: dict[str, int]
    days: np.ndarray
    order: np.ndarray
    """A number that sorts the clubs, for each morning. The last club is one yet to play."""

    @classmethod
    def of(cls, played: pd.DataFrame) -> Self:
        codes, names = pd.factorize(_clubs(played).ravel())
        days, day_numbers = np.unique(played["date"].to_numpy(), return_inverse=True)
        scored = played[["home_goals", "away_goals"]].to_numpy()
        margins = scored - scored[:, ::-1]
        order = np.zeros((len(days) + 1, len(names) + 1))
        # Points dwarf goal difference, which dwarfs goals scored.
        gains = 1e10 * league_points(margins) + 1e5 * margins + scored
        np.add.at(order, (day_numbers[:, None] + 1, codes.reshape(-1, 2)), gains)
        return cls({name: code for code, name in enumerate(names)}, days, order.cumsum(axis=0))

    def ranks(self, clubs: np.ndarray, days: np.ndarray) -> np.ndarray:
        tables = self.order[self.days.searchsorted(days)]
        codes = np.array([[self.clubs.get(name, -1) for name in pair] for pair in clubs])
        own = np.take_along_axis(tables, codes, axis=1)
        return 1 + (tables[:, None, :-1] > own[:, :, None]).sum(axis=2)


def _clubs(matches: pd.DataFrame) -> np.ndarray:
    return np.column_stack([matches["home_team"].to_numpy(), matches["away_team"].to_numpy()])
