"""The rest of a competition, played many times."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
import pandas as pd

from pitchcast.models.competition import (
    TEAMS,
    BestPlaced,
    Knockout,
    Plan,
    RoundRobin,
    losers_of,
)
from pitchcast.models.dynamic.outlook import TeamOutlook
from pitchcast.models.season import ties
from pitchcast.models.season.places import Places, listed_results
from pitchcast.models.season.scores import Scorer
from pitchcast.models.season.tables import Results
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
    """For each zone and round, each fixture's sides' chance if they win, less that if they lose.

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
    # For each zone or round: by whether the side won or lost, then by side and fixture.
    in_zone: dict[str, np.ndarray] = {}
    decisive = np.zeros((2, *sides.shape))
    for done in range(0, simulations, size):
        batch = _Batch(plan, scorer, rng, min(size, simulations - done))
        points[:, done : done + size] = batch.places.points
        for name in {step.name for step in plan.steps if isinstance(step, RoundRobin)}:
            for place, team in enumerate(batch.places.lists[name]):
                positions[:, place] += np.bincount(team, minlength=teams)
        zones = {name: batch.places.mask(batch.places.seated(s)) for name, s in plan.zones.items()}
        for name, members in (batch.rounds | zones).items():
            counts[name] = counts.get(name, 0) + members.sum(axis=1)
        goals = batch.goals[:, coming]
        won_and_lost = np.array([goals > goals[::-1], goals < goals[::-1]])
        decisive += np.count_nonzero(won_and_lost, axis=-1)
        packed = np.packbits(won_and_lost, axis=-1)
        for name, members in (batch.rounds | zones).items():
            both = packed & np.packbits(members, axis=-1)[sides]
            in_zone[name] = in_zone.get(name, 0) + np.bitwise_count(both).sum(axis=-1)
    with np.errstate(invalid="ignore"):
        given = {name: count / decisive for name, count in in_zone.items()}
    return SeasonOdds(
        plan.teams,
        positions / simulations,
        points,
        {name: count / simulations for name, count in counts.items()},
        {name: (won - lost).T for name, (won, lost) in given.items()},
    )


def _pairings(teams: int, meetings: int) -> np.ndarray:
    """Home and away sides, shape (2, matches), of a round robin in which pairs take turns."""
    pairs = [
        pair[:: 1 if (sum(pair) + meeting) % 2 else -1]
        for pair in combinations(range(teams), 2)
        for meeting in range(meetings)
    ]
    return np.array(pairs, int).reshape(-1, 2).T


class _Batch:
    """Some simulations, played through. Every array ends in an axis of them."""

    def __init__(self, plan: Plan, scorer: Scorer, rng: np.random.Generator, size: int) -> None:
        self._matches, self._scorer, self._rng = plan.matches, scorer, rng
        self.goals = plan.matches.goals.T.astype(np.int8)[..., None].repeat(size, axis=2)
        self.goals[:, ~plan.matches.played] = scorer.start(size)
        self.places = Places(plan.deductions, size, rng)
        self.rounds: dict[str, np.ndarray] = {}
        """Whether each team played in each knockout round."""
        for step in plan.steps:
            if isinstance(step, Knockout):
                self._play_round(step)
            elif isinstance(step, BestPlaced):
                self.places.add_best(step)
            else:
                self._play_table(step)

    def _play_table(self, step: RoundRobin) -> None:
        if step.known:
            entrants = self.places.lists[TEAMS][list(step.known)]
            results = listed_results(step, self._matches, step.rows, self.goals)
        else:
            entrants = self.places.seated(step.entrants)
            pairs = _pairings(len(entrants), step.meetings)
            home, away = entrants[pairs]
            venue = ties.venues(home, away, step.neutral, step.hosts)
            goals = self._scorer.goals(self._scorer.open_rates(home, away, venue))
            results = Results(pairs, goals, points_for_win=step.points_for_win)
        self.places.add_table(step, entrants, results)

    def _play_round(self, step: Knockout) -> None:
        places, matches = self.places, self._matches
        entrants, numbers = ties.drawn(step, places.seated(step.entrants), matches, self._rng)
        sides = np.array([entrants[0::2], entrants[1::2]])
        won = ties.winners(
            step, sides, numbers, matches, self.goals, places.positions, self._scorer, self._rng
        )
        places.lists |= {step.name: won, losers_of(step.name): sides.sum(axis=0) - won}
        self.rounds[step.name] = places.mask(entrants)
