"""How far a season has got: which stage each match belongs to, and what is already decided.

Stages are followed in order. Each takes its matches from those that are left, and works out which
teams can still fill each of its places. Matches that were really played or drawn overrule what
the rules would give, since a table may hide a deduction or a tie-break on cards.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from pitchcast.models.competition import (
    TEAMS,
    BestPlaced,
    Knockout,
    Matches,
    Plan,
    RoundRobin,
    Step,
    Tie,
    losers_of,
)
from pitchcast.models.season.places import Places, listed_results
from pitchcast.models.season.ties import venues
from pitchcast.pipeline.matches.competitions.layout import SeasonLayout
from pitchcast.pipeline.matches.competitions.prospects import Prospects, place_bounds, seat_together
from pitchcast.pipeline.matches.schema import GOALS, GOALS_AFTER_EXTRA_TIME

Pair = tuple[int, int]


class Pairing(NamedTuple):
    """A match that must be played, but that no list holds."""

    stage: str
    home_team: str
    away_team: str
    neutral: bool


class Progress:
    """A `season`'s matches, in order of play, followed through a `layout`.

    `deductions` has the points taken from each of the layout's teams. With `hide_undrawn`, a
    fixture is ignored until the stages that decide it are over: a later list gives their end away.
    """

    def __init__(
        self,
        layout: SeasonLayout,
        season: pd.DataFrame,
        deductions: np.ndarray,
        *,
        hide_undrawn: bool = False,
    ) -> None:
        self._teams, self._hide_undrawn = layout.teams, hide_undrawn
        sides = [pd.Index(layout.teams).get_indexer(season[f"{s}_team"]) for s in ("home", "away")]
        goals = season.reindex(columns=GOALS_AFTER_EXTRA_TIME).to_numpy(float)
        goals = np.where(np.isnan(goals), season[GOALS].to_numpy(float), goals)
        self._matches = Matches(np.column_stack(sides), np.nan_to_num(goals, nan=-1).astype(int))
        self._pairs = list(map(tuple, self._matches.teams.tolist()))
        self._played = self._matches.played
        self._shoot_outs = season.reindex(columns=["shootout_winner"]).to_numpy().ravel()

        self.stages = np.full(len(season), "", object)
        """Each match's stage, or nothing for one that has no place in the format."""
        self.missing: list[Pairing] = []
        self.unsettled: list[tuple[str, str]] = []
        """Ties that ended level, with no sign of who went through."""
        self.places = Places(deductions, 1)
        """The tables as they stand."""
        self.prospects = Prospects(len(layout.teams))
        self.rounds: dict[str, tuple[np.ndarray, np.ndarray]] = {}
        """For each knockout round, whether each team may play in it, and whether it will."""
        steps = tuple(self._follow(step) for step in layout.steps)
        self.plan = Plan(layout.teams, steps, self._matches, deductions, layout.zones)

    def bounds(self) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """For each round and zone, whether each team may be in it, and whether it will."""
        return self.rounds | {
            name: (self.prospects.may_fill(slots), self.prospects.will_fill(slots))
            for name, slots in self.plan.zones.items()
        }

    def _follow(self, step: Step) -> Step:
        is_due = self.prospects.are_settled(step.entrants)
        if isinstance(step, RoundRobin):
            return self._follow_table(step, is_due)
        if isinstance(step, Knockout):
            return self._follow_round(step, is_due)
        return self._follow_best(step, is_due)

    def _left(self) -> list[int]:
        return np.flatnonzero(self.stages == "").tolist()

    def _add_missing(self, step: RoundRobin | Knockout, pairs: Sequence[Pair]) -> None:
        for home, away in pairs:
            venue = venues(np.array(home), np.array(away), step.neutral, step.hosts)
            host, visitor = (self._teams[team] for team in (home, away)[:: -1 if venue < 0 else 1])
            self.missing.append(Pairing(step.stage, host, visitor, neutral=bool(venue == 0)))

    def _follow_table(self, step: RoundRobin, is_due: bool) -> RoundRobin:
        shows_fixtures = is_due or not self._hide_undrawn
        left = [row for row in self._left() if self._played[row] or shows_fixtures]
        members, size = self._entrants(step, left, is_due), len(step.entrants)
        if members is None:
            self._record(step, np.tile(self.prospects.may_fill(step.entrants), (size, 1)), False)
            return step
        step = replace(step, known=tuple(members.tolist()))
        rows = self._take_meetings(step, left)
        missing = [] if step.matches else self._missing_meetings(step, rows)
        self._add_missing(step, missing)

        played = [row for row in rows if self._played[row]]
        results = listed_results(step, self._matches, played, self._matches.goals.T[..., None])
        places = self.places.add_table(step, members[:, None], results)[:, 0]
        to_come = [*missing, *(self._pairs[row] for row in rows if not self._played[row])]
        best, worst = place_bounds(-places, -places)
        if to_come or not is_due:
            points = self.places.points[members, 0]
            remaining = (np.ravel(to_come) == members[:, None]).sum(axis=1) if is_due else np.inf
            best, worst = place_bounds(points, points + step.points_for_win * remaining)
        possible, each = np.zeros((size, len(self._teams)), bool), np.arange(size)[:, None]
        possible[:, members] = (best <= each) & (each <= worst)
        self._record(step, possible, is_due and not to_come)
        # With no match listed, the simulator pairs the entrants itself.
        return replace(step, rows=tuple(rows)) if rows or not missing else replace(step, known=())

    def _record(self, step: RoundRobin, possible: np.ndarray, is_over: bool) -> None:
        if step.carry:
            self.prospects.rewrite(step.entrants, possible, is_over)
        else:
            members = self.prospects.will_fill(step.entrants) & possible.any(axis=0)
            self.prospects.record(step.name, possible, members, is_over)

    def _entrants(self, step: RoundRobin, left: list[int], is_due: bool) -> np.ndarray | None:
        """The teams that play among themselves in the matches `left`, or else those due to."""
        expected, size = self.prospects.may_fill(step.entrants), len(step.entrants)
        if step.entrants[0].source != TEAMS:
            links = coo_array((np.ones(len(left)), self._matches.teams[left].T), expected.shape * 2)
            _, labels = connected_components(links, directed=False)
            overlaps = np.bincount(labels, expected) * (np.bincount(labels) == size)
            if overlaps.max() > size / 2:
                return np.flatnonzero(labels == overlaps.argmax())
        return np.flatnonzero(expected) if is_due and expected.sum() == size else None

    def _take_meetings(self, step: RoundRobin, left: list[int]) -> list[int]:
        """The earliest matches among the entrants, up to as many as the stage holds."""
        rows, members, counts = [], set(step.known), Counter[object]()
        for row in left:
            pair = self._pairs[row]
            counted = pair if step.matches else [frozenset(pair)]
            if {*pair} <= members and all(
                counts[c] < (step.matches or step.meetings) for c in counted
            ):
                counts.update(counted)
                rows.append(row)
        self.stages[rows] = step.stage
        return rows

    def _missing_meetings(self, step: RoundRobin, rows: list[int]) -> list[Pair]:
        met = Counter(frozenset(self._pairs[row]) for row in rows)
        hosted = Counter(self._pairs[row] for row in np.flatnonzero(self.stages != ""))
        missing = []
        for number, pair in enumerate(combinations(step.known, 2)):
            # Whoever has hosted less is next; when level, pairs take turns.
            choices = (pair, pair[::-1]) if number % 2 else (pair[::-1], pair)
            for _ in range(step.meetings - met[frozenset(pair)]):
                missing.append(min(choices, key=hosted.__getitem__))
                hosted[missing[-1]] += 1
        return missing

    def _follow_best(self, step: BestPlaced, is_due: bool) -> BestPlaced:
        candidates = self.prospects.candidates(step.entrants)
        possible = np.tile(candidates.any(axis=0), (step.count, 1))
        members = np.zeros(len(self._teams), bool)
        if is_due and candidates.sum() == len(candidates):
            places = self.places.add_best(step)[:, 0]
            best, worst = place_bounds(-places, -places)
            members[:] = candidates[worst < step.count].any(axis=0)
            possible[:] = candidates[best < step.count].any(axis=0)
            if members.sum() == step.count and (step.allocation or (best == worst).all()):
                possible = self.places.lists[step.name] == np.arange(len(self._teams))
        self.prospects.record(step.name, possible, members, is_due)
        return step

    def _follow_round(self, step: Knockout, is_due: bool) -> Knockout:
        seats = self.prospects.candidates(step.entrants)
        for positions in map(list, step.draws):
            seats[positions] = seats[positions].any(axis=0)
        ties = [self._settled(step, rows) for rows in self._take_ties(step, seats, is_due)]
        listed, won, lost = np.zeros((3, len(self._teams)), bool)
        for tie in ties:
            pair = list(self._pairs[tie.rows[0]])
            listed[pair] = True
            won[pair], lost[pair] = np.equal(pair, tie.winner), np.equal(pair[::-1], tie.winner)
            seat_together(seats, pair)
            self._add_missing(step, [(pair[1], pair[0])] * (step.legs - len(tie.rows)))
        if listed.sum() == len(seats):
            seats &= listed
        for first, second in seats.reshape(-1, 2, len(listed)):
            if first.sum() == second.sum() == 1 and not listed[first | second].any():
                pair = [first.argmax(), second.argmax()]
                legs = [(pair[1], pair[0]), (pair[0], pair[1])][-step.legs :]
                self._add_missing(step, legs if is_due or self._follows_rounds(step) else [])
        sides = seats[0::2] | seats[1::2]
        over = [
            self._pairs[t.rows[0]] for t in ties if self._played[list(t.rows)].sum() == step.legs
        ]
        settled = ~np.delete(sides, np.array(over, int).ravel(), axis=1).any(axis=1)
        self.prospects.record(step.name, sides & ~lost, won, settled)
        self.prospects.record(losers_of(step.name), sides & ~won, lost, settled)
        may_play = seats.sum(axis=0) > 0
        self.rounds[step.name] = (
            may_play,
            listed | self.prospects.will_fill(step.entrants) & may_play,
        )
        return replace(step, ties=tuple(ties))

    def _take_ties(self, step: Knockout, seats: np.ndarray, is_due: bool) -> list[list[int]]:
        """The rows of each listed tie, whose two entrants play each other next."""
        ahead = defaultdict(list)
        for row in self._left():
            for team in self._pairs[row]:
                ahead[team].append(row)
        entered, is_sure = seats.sum(axis=0) > 0, seats[seats.sum(axis=1) == 1].sum(axis=0) > 0
        # A finished table can be wrong about one side, and a finished knockout round cannot.
        needed = 1 if is_due and not self._follows_rounds(step) else 2
        ties = []
        for row in sorted({rows[0] for rows in ahead.values()}):
            home, away = self._pairs[row]
            legs = [
                a for a, b in zip(ahead[home][: step.legs], ahead[away], strict=False) if a == b
            ]
            is_drawn = is_due or self._played[row] or not self._hide_undrawn
            is_drawn |= self._follows_rounds(step) and is_sure[[home, away]].all()
            if legs[:1] == [row] and entered[[home, away]].sum() >= needed and is_drawn:
                ties.append(legs)
        ties = ties[: len(seats) // 2]
        self.stages[[row for rows in ties for row in rows]] = step.stage
        return ties

    def _follows_rounds(self, step: Knockout) -> bool:
        """Whether no table leads to this round, so that each tie is known once its sides are."""
        sources = {TEAMS, *self.rounds, *map(losers_of, self.rounds)}
        return all(slot.source in sources for slot in step.entrants)

    def _settled(self, step: Knockout, rows: list[int]) -> Tie:
        """The tie with its winner, if it is over and the winner can be told."""
        if self._played[rows].sum() < step.legs:
            return Tie(tuple(rows))
        host, visitor = self._pairs[rows[-1]]
        last = self._matches.goals[rows[-1]]
        is_hosts = self._matches.teams[rows] == host
        positions = self.places.positions[:, 0]
        edges = {
            "away_goals": self._matches.goals[rows[0], 1] - last[1],
            "better_placed": positions[visitor] - positions[host],
        }
        # Where no file says who won a shoot-out, it is the side that played on.
        latest = [
            np.flatnonzero((self._matches.teams == t).any(axis=1))[-1] for t in (host, visitor)
        ]
        leads = [
            (self._matches.goals[rows] * np.where(is_hosts, 1, -1)).sum(),
            {"home": 1, "away": -1}.get(self._shoot_outs[rows[-1]], 0),
            *(edges.get(decider, 0) for decider in step.deciders),
            latest[0] - latest[1],
        ]
        if lead := next(filter(None, leads), 0):
            return Tie(tuple(rows), host if lead > 0 else visitor)
        self.unsettled.append((self._teams[host], self._teams[visitor]))
        return Tie(tuple(rows))
