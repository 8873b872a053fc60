"""One league in one season: its own filter, and how a match day changes it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from pitchcast.models.dynamic.axis import Axis, Kind, Route
from pitchcast.models.dynamic.belief import Belief
from pitchcast.models.dynamic.evidence import Evidence, Readings, Source
from pitchcast.models.dynamic.match_days import MatchDay
from pitchcast.models.dynamic.stakes import PointsTable, Stakes

CLOSE_SEASON_DAYS = 60
"""Where seasons have no names, a longer break than this ends one."""

_USUALLY_RELEGATED = 3


@dataclass(frozen=True, eq=False)
class Division:
    """What is known on `day`, with a belief for each of `axes`: supremacy, then pace.

    Strengths are measured from the league's average club. A club brings its own mean and
    covariance from its last season, so the cost of a match does not grow with the history.
    """

    axes: tuple[Axis, ...]
    league: str
    season: str | None
    day: int
    beliefs: tuple[Belief, ...]
    table: PointsTable
    slots: Mapping[str, int] = field(default_factory=dict)
    """Each club's place in the beliefs and the table, in order of first appearance."""
    number: int = 0
    """How many seasons of this league came before."""
    risen: int = 0
    """How many clubs have come up into it this season, which is how many usually go down."""

    @classmethod
    def founded(
        cls, axes: tuple[Axis, ...], stakes: Stakes, league: str, season: str | None, day: int
    ) -> Self:
        beliefs = tuple(axis.prior() for axis in axes)
        return cls(axes, league, season, day, beliefs, PointsTable(stakes))

    def has_ended(self, season: str | None, day: int) -> bool:
        if season is None or self.season is None:
            return day - self.day > CLOSE_SEASON_DAYS
        return season != self.season

    def on(self, day: int, season: str | None) -> "Division":
        """The league on a later day: this season, or the next one with no clubs yet."""
        if not self.has_ended(season, day):
            return self.aged(day)
        beliefs, table = self.carried(day), self.table.next_season()
        return Division(self.axes, self.league, season, day, beliefs, table, number=self.number + 1)

    def aged(self, day: int) -> "Division":
        days = max(day - self.day, 0)
        pairs = zip(self.axes, self.beliefs, strict=True)
        beliefs = tuple(axis.aged(belief, days) for axis, belief in pairs)
        return replace(self, day=self.day + days, beliefs=beliefs)

    def carried(self, day: int, club: str | None = None) -> tuple[Belief, ...]:
        """What the league itself, or one of its clubs, carries into a new season on `day`."""
        summers = 1 + max(day - self.day, 0) // 365
        slot = None if club is None else self.slots[club]
        pairs = zip(self.axes, self.beliefs, strict=True)
        return tuple(axis.next_season(belief, summers, slot) for axis, belief in pairs)

    def joined(self, club: str, origin: "Division | None", route: Route | None) -> "Division":
        """With one more club, which last played in `origin`."""
        records = origin.carried(self.day, club) if origin else (None,) * len(self.axes)
        beliefs = tuple(
            axis.joined(belief, record, route)
            for axis, belief, record in zip(self.axes, self.beliefs, records, strict=True)
        )
        risen = self.risen + (route in (Route.PROMOTED, Route.OUTSIDE))
        return replace(
            self, beliefs=beliefs, slots={**self.slots, club: len(self.slots)}, risen=risen
        )

    def slots_of(self, pairs: np.ndarray) -> np.ndarray:
        return np.array([(self.slots[home], self.slots[away]) for home, away in pairs])

    @property
    def strengths(self) -> np.ndarray:
        """For each slot."""
        return self.axes[0].club_totals(self.beliefs[0], away_sign=-1)

    @property
    def grounds(self) -> np.ndarray:
        """What each slot adds to the home advantage in its matches, whichever side it is."""
        return self.axes[0].club_totals(self.beliefs[0], away_sign=1)

    @property
    def paces(self) -> np.ndarray:
        """What each slot adds to the pace of its matches."""
        return self.axes[1].club_totals(self.beliefs[1], away_sign=1)

    @property
    def advantage(self) -> float:
        return self.axes[0].level(self.beliefs[0])

    @property
    def pace(self) -> float:
        return self.axes[1].level(self.beliefs[1])

    def after(self, matches: MatchDay, readings: Readings) -> "Division":
        """After learning from `matches`, whose clubs have all joined."""
        (supremacy_axis, pace_axis), (strengths, paces) = self.axes, self.beliefs
        rows, slots, venues = matches.rows, self.slots_of(matches.pairs), matches.venues
        known = supremacy_axis.usual * venues + self.table.stakes(slots)
        strengths = _updated(
            supremacy_axis, strengths, slots, venues, readings.supremacy, rows, known[:, None]
        )
        # Unequal sides score more between them than their pace alone would bring.
        gaps = supremacy_axis.club_totals(strengths, away_sign=-1)[slots] @ [1, -1]
        mismatch = np.log(np.cosh((gaps + venues * supremacy_axis.level(strengths)) / 2))
        known = pace_axis.usual + mismatch[:, None] * (np.arange(len(Source)) != Source.ODDS)
        paces = _updated(pace_axis, paces, slots, np.ones(len(rows)), readings.pace, rows, known)
        relegated = self.risen if self.number else _USUALLY_RELEGATED
        table = self.table.after(slots, readings.points[rows], relegated)
        return replace(self, beliefs=(strengths, paces), table=table)


def _updated(
    axis: Axis,
    belief: Belief,
    slots: np.ndarray,
    venues: np.ndarray,
    evidence: Evidence,
    rows: np.ndarray,
    known: np.ndarray,
) -> Belief:
    """`belief` after the readings of `rows`, of whose truth a part is already `known`."""
    loadings = evidence.loadings[rows]
    values = evidence.values[rows] - known * loadings[:, :, Kind.TRUE]
    is_read = ~np.isnan(values)
    match, source = is_read.nonzero()
    if not len(match):
        return belief
    loadings, values, noise = loadings[is_read], values[is_read], evidence.noise[rows][is_read]
    design = axis.design(belief, slots[match], venues[match], loadings)
    belief = belief.updated(design, values, noise)
    # Odds pin a club down so tightly that Bayes's rule leaves the match itself almost no say. But
    # they were set before it, and the next odds will have taken it in: move there now.
    is_news = is_read[match, Source.ODDS] & (source != Source.ODDS)
    if not is_news.any():
        return belief
    return axis.reacted(belief, is_news * (values - design @ belief.mean) / noise @ design)
