"""The rest of a competition, played many times."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np
import pandas as pd

from pitchcast.models.dynamic.outlook import TeamOutlook
from pitchcast.models.season import ties
from pitchcast.models.season.plan import (
    TABLE,
    TEAMS,
    BestPlaced,
    Knockout,
    Plan,
    RoundRobin,
    Slot,
    losers_of,
)
from pitchcast.models.season.scores import Scorer
from pitchcast.models.season.tables import Results, Standings, by_lot, separated
from pitchcast.models.threads import one_thread

_CELLS = 2_000_000
"""The size of the largest array of a batch of simulations, which bounds the memory used."""


@dataclass(frozen=True, eq=False)
class SeasonOdds:
    """How the simulated seasons ended. Rows follow `clubs`, which is in alphabetical order."""

    clubs: tuple[str, ...]
    positions: np.ndarray
    """The chance of each place in the table or group, first place first: shape (clubs, places)."""
    points: np.ndarray
    """Final points in the table or group: shape (clubs, seasons)."""
    zones: Mapping[str, np.ndarray] = field(default_factory=dict)
    """Each club's chance of each zone, and of playing in each knockout round."""
    swings: Mapping[str, np.ndarray] = field(default_factory=dict)
    """For each zone, the chance of each side of each fixture if it wins, less that if it loses.

    Shape (fixtures, 2). NaN where one of those results never came up.
    """

    @property
    def expected_points(self) -> np.ndarray:
        return self.points.mean(axis=1, dtype=float)

    def points_interval(self, level: float) -> np.ndarray:
        """The ends, both included, of a central interval of final points: shape (clubs, 2).

        Points are whole numbers, so each end is the one that leaves out a tail nearest to
        (1 - level) / 2. Plain quantiles would always cover more than `level`.
        """
        if not 0 < level < 1:
            raise ValueError(f"An interval's level lies between 0 and 1, not {level}")
        ends = []
        for points in self.points:
            values, counts = np.unique(points, return_counts=True)
            reached = counts.cumsum()
            tails = np.array([reached - counts, len(points) - reached]) / len(points)
            ends.append(np.sort(values[np.abs(tails - (1 - level) / 2).argmin(axis=1)]))
        return np.array(ends)


@one_thread()
def play(
    plan: Plan, outlook: TeamOutlook, forecasts: pd.DataFrame, *, simulations: int, seed: int = 0
) -> SeasonOdds:
    """Play out `plan`. `forecasts` has a row for each of its fixtures, as `Scorer` describes."""
    if simulations < 1:
        raise ValueError(f"At least one season must be simulated, not {simulations}")
    rng, teams = np.random.default_rng(seed), len(plan.teams)
    scorer = Scorer(outlook, plan.teams, forecasts, rng)
    tables = [len(step.entrants) for step in plan.steps if isinstance(step, RoundRobin)]
    places = max(tables, default=0)
    largest = max(places**2, len(plan.matches.teams), len(outlook.covariance), teams)
    size = max(_CELLS // largest, 1)

    coming = ~plan.matches.played
    sides = plan.matches.teams[coming].T
    points = np.empty((teams, simulations), np.float32)
    positions = np.zeros((teams, places))
    counts: dict[str, np.ndarray] = {}
    # By zone, then by whether the side won or lost, then by side and fixture.
    in_zone = np.zeros((len(plan.zones), 2, *sides.shape))
    decisive = np.zeros((2, *sides.shape))
    for done in range(0, simulations, size):
        batch = _Batch(plan, scorer, rng, min(size, simulations - done))
        points[:, done : done + size] = batch.points
        for name in {step.name for step in plan.steps if isinstance(step, RoundRobin)}:
            for place, team in enumerate(batch.lists[name]):
                positions[:, place] += np.bincount(team, minlength=teams)
        zones = {name: batch.holds(batch.seated(slots)) for name, slots in plan.zones.items()}
        for name, members in (batch.rounds | zones).items():
            counts[name] = counts.get(name, 0) + members.sum(axis=1)
        goals = batch.goals[:, coming]
        won_and_lost = np.array([goals > goals[::-1], goals < goals[::-1]])
        decisive += np.count_nonzero(won_and_lost, axis=-1)
        packed = np.packbits(won_and_lost, axis=-1)
        for number, members in enumerate(zones.values()):
            both = packed & np.packbits(members, axis=-1)[sides]
            in_zone[number] += np.bitwise_count(both).sum(axis=-1)
    with np.errstate(invalid="ignore"):
        given = in_zone / decisive
    return SeasonOdds(
        plan.teams,
        positions / simulations,
        points,
        {name: count / simulations for name, count in counts.items()},
        {name: (won - lost).T for name, (won, lost) in zip(plan.zones, given, strict=True)},
    )


def pairings(teams: int, meetings: int) -> np.ndarray:
    """Home and away sides, shape (2, matches), of a round robin in which pairs take turns."""
    pairs = [
        pair[:: 1 if (sum(pair) + meeting) % 2 else -1]
        for pair in combinations(range(teams), 2)
        for meeting in range(meetings)
    ]
    return np.array(pairs, int).reshape(-1, 2).T


def carried(table: Standings, step: RoundRobin, members: np.ndarray) -> Standings:
    """The `table` as a stage after a split begins, for the teams in the mask `members`."""
    exact = table.points * {"all": 1, "none": 0}.get(str(step.carry), 0.5)
    rounded = {"half_up": np.ceil, "half_down": np.floor}.get(str(step.carry), np.asarray)(exact)
    points = np.where(members, rounded, table.points)
    results = () if step.carry == "none" else table.results
    return replace(table, points=points, results=results, rounding=rounded - exact)


class _Batch:
    """Some simulations, played through. Every array ends in an axis of them."""

    def __init__(self, plan: Plan, scorer: Scorer, rng: np.random.Generator, size: int) -> None:
        self._plan, self._scorer, self._rng = plan, scorer, rng
        self.goals = plan.matches.goals.T.astype(np.int8)[..., None].repeat(size, axis=2)
        self.goals[:, ~plan.matches.played] = scorer.start(size)
        self.lists = {TEAMS: np.arange(len(plan.teams))[:, None].repeat(size, axis=1)}
        self.points = np.zeros((len(plan.teams), size), np.float32)
        self.rounds: dict[str, np.ndarray] = {}
        """Who played in each knockout round."""
        self._places = np.zeros(self.points.shape, int)
        self._tables: dict[str, tuple[Standings, np.ndarray]] = {}
        """Each table's standings, and the order of its rows."""
        for step in plan.steps:
            if isinstance(step, Knockout):
                self._play_round(step)
            elif isinstance(step, BestPlaced):
                self._pick_best(step)
            elif step.carry:
                self._continue_table(step)
            else:
                self._play_table(step)

    def seated(self, slots: Sequence[Slot]) -> np.ndarray:
        rows = [self.lists[slot.source][slot.place] for slot in slots]
        return np.array(rows, int).reshape(len(slots), self.points.shape[1])

    def holds(self, teams: np.ndarray) -> np.ndarray:
        """A mask over all teams."""
        members = np.zeros(self.points.shape, bool)
        np.put_along_axis(members, teams, True, axis=0)
        return members

    def _entrants(self, step: RoundRobin) -> np.ndarray:
        return self.lists[TEAMS][list(step.known)] if step.known else self.seated(step.entrants)

    def _results(self, step: RoundRobin, entrants: np.ndarray) -> Results:
        """The stage's matches, with each side numbered by its row in `entrants`."""
        if step.known:
            rows = list(step.rows)
            pairs = pd.Index(step.known).get_indexer(self._plan.matches.teams[rows].T.ravel())
            return Results(pairs.reshape(2, -1), self.goals[:, rows], None, step.points_for_win)
        pairs = pairings(len(entrants), step.meetings)
        home, away = entrants[pairs]
        venue = ties.venues(home, away, step.neutral, step.hosts)
        goals = self._scorer.goals(self._scorer.open_rates(home, away, venue))
        return Results(pairs, goals, None, step.points_for_win)

    def _play_table(self, step: RoundRobin) -> None:
        entrants = self._entrants(step)
        start = np.zeros(entrants.shape, np.float32)
        if step.entrants[0].source == TEAMS:
            start -= self._plan.deductions[entrants]
        table = Standings(start).after(self._results(step, entrants))
        order = by_lot(table.places(step.tie_breaks), self._rng)
        self._tables[step.name] = table, order
        self._fill(step.name, np.take_along_axis(entrants, order, axis=0))
        np.put_along_axis(self.points, entrants, table.points, axis=0)

    def _continue_table(self, step: RoundRobin) -> None:
        """The table has a row for every team, so its rows and the teams' numbers are the same."""
        entrants, (table, _) = self._entrants(step), self._tables[TABLE]
        members, order = self.holds(entrants), self.lists[TABLE].copy()
        table = carried(replace(table, earlier_place=self._places.copy()), step, members)
        table = table.after(replace(self._results(step, entrants), seats=entrants))
        ranked = by_lot(table.places(step.tie_breaks, members), self._rng)[: len(entrants)]
        # The others keep their order, which also moves any that the real split left out.
        others = np.take_along_axis(members, order, axis=0).argsort(axis=0, kind="stable")
        others = np.take_along_axis(order, others[: len(order) - len(entrants)], axis=0)
        inside = np.isin(np.arange(len(order)), [s.place % len(order) for s in step.entrants])
        order[inside], order[~inside] = ranked, others
        self._tables[TABLE] = replace(table, rounding=None), order
        self._fill(TABLE, order)
        self.points = table.points

    def _fill(self, name: str, order: np.ndarray) -> None:
        self.lists[name] = order
        np.put_along_axis(self._places, order, np.arange(len(order))[:, None], axis=0)

    def _pick_best(self, step: BestPlaced) -> None:
        records = []
        for slot in step.entrants:
            table, order = self._tables[slot.source]
            measures = [m for each in step.tie_breaks for m in table.measures(each, order)]
            row = order[None, [slot.place]]
            records.append(np.take_along_axis(np.array([table.points, *measures]), row, 1)[:, 0])
        places = np.zeros((len(records), self.points.shape[1]), np.int16)
        for measure in np.swapaxes(records, 0, 1):
            places = separated(places, measure)
        best = by_lot(places, self._rng)[: step.count]
        if step.allocation:
            sets, which = np.unique(np.sort(best, axis=0), axis=1, return_inverse=True)
            best = np.array([step.allocation[frozenset(each)] for each in sets.T.tolist()])[which].T
        self.lists[step.name] = np.take_along_axis(self.seated(step.entrants), best, axis=0)

    def _play_round(self, step: Knockout) -> None:
        matches = self._plan.matches
        entrants, numbers = ties.drawn(step, self.seated(step.entrants), matches, self._rng)
        sides = np.array([entrants[0::2], entrants[1::2]])
        won = ties.winners(
            step, sides, numbers, matches, self.goals, self._places, self._scorer, self._rng
        )
        self.lists[step.name], self.lists[losers_of(step.name)] = won, sides.sum(axis=0) - won
        self.rounds[step.name] = self.holds(entrants)
