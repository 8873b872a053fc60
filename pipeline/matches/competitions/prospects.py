"""Which teams can still fill each place of each table and round."""

from collections.abc import Sequence

import numpy as np

from pitchcast.models.competition import TEAMS, Slot


class Prospects:
    """Bounds on how a competition can end. They never rule out what could happen."""

    def __init__(self, teams: int) -> None:
        self._possible = {TEAMS: np.eye(teams, dtype=bool)}
        self._members = {TEAMS: np.ones(teams, bool)}
        self._settled = {TEAMS: np.ones(teams, bool)}

    def record(
        self, name: str, possible: np.ndarray, members: np.ndarray, settled: np.ndarray | bool
    ) -> None:
        """Add a list of teams.

        `possible` is whether each team may fill each place, shape (places, teams). `members` is
        whether each team is sure to fill one, and `settled` whether each place's matches are over.
        """
        self._possible[name], self._members[name] = possible, members
        self._settled[name] = np.full(len(possible), settled)

    def rewrite(self, slots: Sequence[Slot], possible: np.ndarray, settled: bool) -> None:
        """Replace some places of a list, as a stage after a split does."""
        name, places = slots[0].source, [slot.place for slot in slots]
        table, inside = self._possible[name], possible.any(axis=0)
        if inside.sum() == len(slots):
            # Any team that the real split left out takes the place of one that it let in.
            vacated = table[:, inside].any(axis=1)
            table[vacated] |= table[places].any(axis=0)
            table[:, inside] = False
        table[places], self._settled[name][places] = possible, settled

    def candidates(self, slots: Sequence[Slot]) -> np.ndarray:
        """Whether each team may fill each of `slots`: shape (slots, teams)."""
        return np.array([self._possible[slot.source][slot.place] for slot in slots])

    def may_fill(self, slots: Sequence[Slot]) -> np.ndarray:
        """Whether each team may still end in one of `slots`. False is a proof, and True is not."""
        return self.candidates(slots).sum(axis=0) > 0

    def will_fill(self, slots: Sequence[Slot]) -> np.ndarray:
        """Whether each team is sure to end in one of `slots`. True is a proof, and False is not."""
        sure = np.zeros(len(self._members[TEAMS]), bool)
        for source in {slot.source for slot in slots}:
            places = [slot.place for slot in slots if slot.source == source]
            sure |= self._members[source] & ~np.delete(self._possible[source], places, 0).any(0)
        return sure

    def are_settled(self, slots: Sequence[Slot]) -> bool:
        """Whether every match that decides `slots` has been played."""
        return all(self._settled[slot.source][slot.place] for slot in slots)

    @property
    def is_over(self) -> bool:
        return all(settled.all() for settled in self._settled.values())


def place_bounds(least: np.ndarray, most: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The best and worst place, from 0, of teams that end with between `least` and `most`."""
    return (least > most[:, None]).sum(axis=1), (most >= least[:, None]).sum(axis=1) - 1


def seat_together(seats: np.ndarray, pair: list[int]) -> None:
    """Narrow who may fill each seat of a bracket, given that the `pair` meet."""
    one, other = (np.unique(np.flatnonzero(seats[:, team]) // 2) for team in pair)
    shared = np.intersect1d(one, other)
    options = shared if len(shared) else np.union1d(one, other)
    displaced = seats.reshape(-1, 2, seats.shape[1])[options].any(axis=(0, 1))
    if not len(shared):
        seats[seats[:, pair].any(axis=1)] |= displaced
    seats[:, pair] = False
    if len(options) == 1:
        seats[2 * options[0] : 2 * options[0] + 2] = False
    seats[2 * options, pair[0]] = seats[2 * options + 1, pair[1]] = True
