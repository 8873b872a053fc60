"""Who holds each place of each table and round, in many simulations at once."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pitchcast.models.competition import TABLE, TEAMS, BestPlaced, Matches, RoundRobin, Slot
from pitchcast.models.season.tables import Results, Standings, separated

_KEPT = {"all": 1, "half_up": 0.5, "half_down": 0.5, "none": 0}


class Places:
    """The lists of teams that stages fill. Every array ends in an axis of simulations.

    Teams that nothing separates are ordered by lot or, without `rng`, by their numbers.
    """

    def __init__(
        self, deductions: np.ndarray, simulations: int, rng: np.random.Generator | None = None
    ) -> None:
        self._deductions, self._rng = deductions, rng
        self.lists = {TEAMS: np.arange(len(deductions))[:, None].repeat(simulations, axis=1)}
        self.points = np.zeros(self.lists[TEAMS].shape, np.float32)
        """Each team's points in its latest table."""
        self.positions = np.zeros(self.points.shape, int)
        """Each team's place in that table, from 0."""
        self._tables: dict[str, tuple[Standings, np.ndarray]] = {}
        """Each table's standings, and the order of their rows."""

    def seated(self, slots: Sequence[Slot]) -> np.ndarray:
        """The teams in `slots`."""
        return np.array([self.lists[slot.source][slot.place] for slot in slots])

    def mask(self, teams: np.ndarray) -> np.ndarray:
        """Whether each of all the teams is among `teams`."""
        members = np.zeros(self.points.shape, bool)
        np.put_along_axis(members, teams, True, axis=0)
        return members

    def add_table(self, step: RoundRobin, entrants: np.ndarray, results: Results) -> np.ndarray:
        """Rank `entrants`, whose rows the `results` number. Returns their places before lots."""
        if step.carry:
            return self._continue_table(step, entrants, results)
        start = np.zeros(entrants.shape, np.float32)
        if step.entrants[0].source == TEAMS:
            start -= self._deductions[entrants]
        table = Standings(start).after(results)
        places = table.places(step.tie_breaks)
        self._tables[step.name] = table, (order := self._order(places))
        self._fill(step.name, np.take_along_axis(entrants, order, axis=0))
        np.put_along_axis(self.points, entrants, table.points, axis=0)
        return places

    def add_best(self, step: BestPlaced) -> np.ndarray:
        """Pick the best of the entrants. Returns their places among themselves, before lots."""
        records = []
        for slot in step.entrants:
            table, order = self._tables[slot.source]
            measures = [m for each in step.tie_breaks for m in table.measures(each, order)]
            row = order[None, [slot.place]]
            records.append(np.take_along_axis(np.array([table.points, *measures]), row, 1)[:, 0])
        places = np.zeros_like(self.seated(step.entrants), np.int16)
        for measure in np.swapaxes(records, 0, 1):
            places = separated(places, measure)
        best = self._order(places)[: step.count]
        if step.allocation:
            _, first, which = np.unique((1 << best).sum(axis=0), True, return_inverse=True)
            allocated = [step.allocation[frozenset(each)] for each in best[:, first].T.tolist()]
            best = np.array(allocated)[which].T
        self.lists[step.name] = np.take_along_axis(self.seated(step.entrants), best, axis=0)
        return places

    def _continue_table(
        self, step: RoundRobin, entrants: np.ndarray, results: Results
    ) -> np.ndarray:
        """`TABLE` has a row for every team, so its rows and the teams' numbers are the same."""
        (table, _), order = self._tables[TABLE], self.lists[TABLE].copy()
        members = self.mask(entrants)
        exact = np.where(members, table.points * _KEPT[str(step.carry)], table.points)
        points = np.floor(exact) if step.carry == "half_down" else np.ceil(exact)
        earlier = () if step.carry == "none" else table.results
        split = Standings(points, earlier, points - exact, self.positions.copy())
        split = split.after(replace(results, seats=entrants))
        places = split.places(step.tie_breaks, members)
        # The others keep their order, which also moves any team that the real split left out.
        others = np.take_along_axis(members, order, axis=0).argsort(axis=0, kind="stable")
        others = np.take_along_axis(order, others[: len(order) - len(entrants)], axis=0)
        inside = np.isin(np.arange(len(order)), [slot.place for slot in step.entrants])
        order[inside], order[~inside] = self._order(places)[: len(entrants)], others
        self._tables[TABLE] = Standings(split.points, (*table.results, split.results[-1])), order
        self._fill(TABLE, order)
        self.points = split.points
        return np.take_along_axis(places, entrants, axis=0)

    def _order(self, places: np.ndarray) -> np.ndarray:
        lots = self._rng.random(places.shape) / 2 if self._rng else 0
        return (places + lots).argsort(axis=0, kind="stable")

    def _fill(self, name: str, order: np.ndarray) -> None:
        self.lists[name] = order
        np.put_along_axis(self.positions, order, np.arange(len(order))[:, None], axis=0)


def listed_results(
    step: RoundRobin, matches: Matches, rows: Sequence[int], goals: np.ndarray
) -> Results:
    """Some `rows` of a table's matches. `goals` has shape (2, all matches, simulations)."""
    pairs = np.searchsorted(step.known, matches.teams[list(rows)].T)
    return Results(pairs, goals[:, list(rows)], points_for_win=step.points_for_win)
