"""The players table as `news_` columns of the match table, all known before kick-off."""

from functools import cached_property

import numpy as np
import pandas as pd

from pitchcast.models.team_news import NEWS_SCALES
from pitchcast.models.threads import one_thread
from pitchcast.pipeline.config.players import TeamNewsLevel
from pitchcast.pipeline.errors import suggestion
from pitchcast.pipeline.features.team_news_memory import remembered
from pitchcast.pipeline.features.team_news_players import VALUES, expected_starts, rated
from pitchcast.pipeline.features.team_news_squads import side_of_rows, sides_of, squads_of
from pitchcast.pipeline.matches.findings import Findings, Note
from pitchcast.pipeline.sources.players.schema import TEAM_SIZE, players_table

NEWS_COLUMNS = list(NEWS_SCALES)

_LATE_POWER = 8
"""Near a season's end, a weak line-up also shows that the club has nothing left to play for."""
_EARLY_FADING = 0.8
_LEAST_SHARE = 0.1
"""A player with less of the recent minutes has been away so long that it is no longer news."""
_REGULAR = 0.5
"""A player counts as left out of an announced line-up if he was this likely to be in it."""


class FixtureNews:
    """What is known of the players before each of `matches`.

    Args:
        matches: Results and fixtures together, in any order.
        players: The players table.
        level: With `lineups` a fixture's own announced eleven counts. With `availability` it
            never does.
        absent: More players who will miss a fixture, as rows of the players table.

    Attributes:
        notes: The players' matches that are not among `matches`.
    """

    @one_thread()
    def __init__(
        self,
        matches: pd.DataFrame,
        players: pd.DataFrame,
        level: TeamNewsLevel,
        absent: pd.DataFrame | None = None,
    ) -> None:
        self.index, self.level = matches.index, level
        self._order = matches["date"].to_numpy().argsort(kind="stable")
        self._sides = sides = sides_of(matches.iloc[self._order])
        absent = players_table(pd.DataFrame() if absent is None else absent)
        players, absent = (
            rows.assign(side=side_of_rows(rows, sides)) for rows in (players, absent)
        )
        self.notes = _unplaced(players, sides)
        squads = squads_of(players[players["side"] >= 0], absent[absent["side"] >= 0], sides)
        self._squads = squads = rated(squads, sides)

        recorded = _totals(squads, squads[["is_recorded"]].to_numpy(float), len(matches))
        leads = _leads(squads, squads[VALUES].to_numpy() * squads[["started"]].to_numpy(), recorded)
        leads[~recorded.all(axis=(1, 2))] = np.nan
        listed = _totals(squads, squads[["is_listed"]].to_numpy(float), len(matches))
        self._memory = remembered(sides, leads, listed.sum(axis=(1, 2)) > 0)

    @cached_property
    def columns(self) -> pd.DataFrame:
        """The `NEWS_COLUMNS` on the matches' index, with NaN where a fixture has no news."""
        values = self._columns(self._squads, np.arange(len(self.index)))
        return pd.DataFrame(values[self._order.argsort()], self.index, NEWS_COLUMNS)

    def squads(self, positions: np.ndarray) -> pd.DataFrame:
        """The players of the matches at `positions`. `match` is a place in `positions`."""
        places = np.full(len(self.index), -1)
        places[self._order.argsort()[positions]] = np.arange(len(positions))
        side = self._squads["side"].to_numpy()
        squads = self._squads.assign(
            match=places[side // 2], team=self._sides["team"].to_numpy()[side]
        )
        squads["is_announced"] &= self.level == "lineups"
        return squads[squads["match"] >= 0]

    def absences(self, positions: np.ndarray) -> pd.DataFrame:
        """Each absent or doubtful player of the matches at `positions`.

        A row has `match`, `team`, `name`, `availability`, `is_announced` and `is_typed`, and the
        `NEWS_COLUMNS` that the match would have with this one player back.
        """
        squads = self.squads(positions).reset_index(drop=True)
        squads["start_chance"] = expected_starts(squads, np.ones(len(squads)))
        is_missed = (squads["share"] >= _LEAST_SHARE) | squads["is_typed"]
        is_doubtful = is_missed & (squads["availability"] < 1)
        is_left_out = (squads["started"] == 0) & (squads["start_chance"] >= _REGULAR)
        absent = squads[is_left_out.where(squads["is_announced"], is_doubtful)]
        # One copy of the fixture's two squads for each absent player.
        cases = absent[["match", "side", "id", "is_keeper"]].assign(case=np.arange(len(absent)))
        copies = cases.merge(squads, on="match", suffixes=("_absent", ""))
        is_his_side = copies["side"] == copies["side_absent"]
        is_him = is_his_side & (copies["id"] == copies["id_absent"])
        is_alike = is_his_side & (copies["is_keeper"] == copies["is_keeper_absent"])
        starters = copies[is_alike & (copies["started"] == 1)]
        stand_ins = starters.groupby("case")["start_chance"].idxmin()
        copies.loc[stand_ins, "started"] = 0
        copies.loc[is_him & copies["case"].isin(stand_ins.index), "started"] = 1
        copies.loc[is_him, "availability"] = 1
        copies["side"] = 2 * copies["case"] + copies["side"] % 2
        values = self._columns(copies, absent["side"].to_numpy() // 2)
        named = absent[["match", "team", "name", "availability", "is_announced", "is_typed"]]
        return named.reset_index(drop=True).join(pd.DataFrame(values, columns=NEWS_COLUMNS))

    def _columns(self, squads: pd.DataFrame, fixtures: np.ndarray) -> np.ndarray:
        """A row for each pair of sides in `squads`, which stands for one of `fixtures`."""
        availability = squads["availability"].to_numpy()
        is_announced = squads["is_announced"].to_numpy() & (self.level == "lineups")
        starts = np.where(is_announced, squads["started"], expected_starts(squads, availability))
        candidates = _totals(squads, squads[["is_candidate"]].to_numpy(float), len(fixtures))
        is_known = candidates >= TEAM_SIZE
        worth = squads[VALUES].to_numpy()
        now = _leads(squads, worth * starts[:, None], is_known)

        # Without the clubs' latest line-ups there is no telling whom their ratings reflect. They
        # are then taken to reflect the fit squad, so that only absences move the forecast.
        memory = self._memory[fixtures]
        is_followed = ~np.isnan(memory[:, 0]) & is_known.all(axis=(1, 2))
        if_fit = expected_starts(squads, np.ones(len(squads)))
        fit_squad = _leads(squads, worth * if_fit[:, None], is_known)
        change = now - np.where(is_followed[:, None], memory, fit_squad)

        last_share, doubt = squads["last_share"], 1 - np.nan_to_num(availability, nan=1)
        signs = np.column_stack([squads["sold"] * last_share, squads["bought"], doubt * last_share])
        home = self._sides.iloc[2 * fixtures]
        early = _EARLY_FADING ** home["round"].to_numpy() * is_followed
        columns = np.column_stack(
            [
                change,
                change[:, VALUES.index("importance")] * home["progress"] ** _LATE_POWER,
                _leads(squads, signs * squads[["importance"]].to_numpy(), is_known),
                early * now[:, VALUES.index("premium")],
                early,
            ]
        )
        return np.where(is_known.any(axis=1), columns, np.nan)


def _unplaced(players: pd.DataFrame, sides: pd.DataFrame) -> list[Note]:
    """Rows from before or after all of the matches are only beside the point."""
    is_within = players["date"].between(sides["date"].min(), sides["date"].max())
    lost = players.loc[is_within & (players["side"] < 0), ["team", "date"]].drop_duplicates()
    clubs, findings = set(sides["team"].unique()), Findings()
    cases = (
        f"{team} has no such match on {day:%Y-%m-%d}"
        if team in clubs
        else f"{team} has no matches. {suggestion(team, clubs)} matches.aliases can say so"
        for team, day in lost.to_numpy()
    )
    findings.note("warning", "lists of players that fit no match, not used", cases, len(lost))
    return findings.notes


def _totals(squads: pd.DataFrame, values: np.ndarray, count: int) -> np.ndarray:
    """Each column's sum over a side's players, of shape (fixtures, 2, columns)."""
    sums = [np.bincount(squads["side"], column, 2 * count) for column in values.T]
    return np.stack(sums, axis=1).astype(float).reshape(count, 2, len(sums))


def _leads(squads: pd.DataFrame, values: np.ndarray, is_known: np.ndarray) -> np.ndarray:
    """The home side's totals less the away side's. An unknown side counts for nothing."""
    totals = np.where(is_known, _totals(squads, values, len(is_known)), 0)
    return totals[:, 0] - totals[:, 1]
