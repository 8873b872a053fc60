"""The state of one division along one axis, and how it moves."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from pitchcast.models.dynamic.belief import Belief


class Kind(IntEnum):
    """What a trait shows in. Only `TRUE` traits move the goals that are forecast."""

    TRUE = 0
    CHANCES_BIAS = 1
    MARKET_BIAS = 2


class Route(IntEnum):
    """How a club came to a division that it was not in last season."""

    PROMOTED = 0
    RELEGATED = 1
    UNKNOWN = 2


@dataclass(frozen=True)
class Trait:
    """A quantity in log goal rates that fades towards zero and takes random steps."""

    kind: Kind
    spread: float
    """Standard deviation when nothing is known."""
    half_life_days: float
    drift: float
    """Standard deviation of a year's steps, before they fade."""
    kept: float
    """The share that survives a close season."""
    jump: float
    """Standard deviation of a close season's step."""


@dataclass(frozen=True)
class Axis:
    """The state is the league's traits, a shift for each `Route`, then each club's traits."""

    away_sign: int
    usual: float
    league: tuple[Trait, ...]
    club: tuple[Trait, ...]
    shifts: tuple[float, float, float]
    shift_spread: float
    move_jump: float

    @cached_property
    def _shared(self) -> int:
        return len(self.league) + len(Route)

    def _column(self, field: str, clubs: int) -> np.ndarray:
        return self._columns[field][: self._shared + clubs * len(self.club)]

    @cached_property
    def _columns(self) -> dict[str, np.ndarray]:
        shift = Trait(Kind.TRUE, self.shift_spread, 1e9, 1e-9, 1, self.shift_spread / 8)
        traits = self.league + (shift,) * len(Route) + self.club * 400
        return {
            field: np.array([getattr(trait, field) for trait in traits])
            for field in Trait.__dataclass_fields__
        }

    def clubs(self, belief: Belief) -> int:
        return (len(belief.mean) - self._shared) // len(self.club)

    def prior(self) -> Belief:
        return Belief(np.zeros(self._shared), np.diag(self._column("spread", 0) ** 2))

    def fading(self, days: np.ndarray | float, clubs: int) -> tuple[np.ndarray, np.ndarray]:
        """The share of each trait left after `days`, and the variance gained."""
        rate = np.log(2) / self._column("half_life_days", clubs)
        gained = self._column("drift", clubs) ** 2 / 365 * -np.expm1(-2 * rate * days) / (2 * rate)
        return np.exp(-rate * days), gained

    def aged(self, belief: Belief, days: int) -> Belief:
        return belief.aged(*self.fading(days, self.clubs(belief)))

    def rested(self, belief: Belief, summers: int) -> Belief:
        """After close seasons, with every club measured from the division's average."""
        clubs = self.clubs(belief)
        average = np.kron(np.full((clubs, clubs), 1 / clubs), np.eye(len(self.club)))
        centring = np.eye(len(belief.mean))
        centring[self._shared :, self._shared :] -= average
        for index, trait in enumerate(self.club):
            level = [t.kind for t in self.league].index(trait.kind)
            centring[level, self._shared :] += (1 + self.away_sign) * average[index]
        belief = belief.mapped(centring)
        for _ in range(summers):
            belief = belief.aged(self._column("kept", clubs), self._column("jump", clubs) ** 2)
        return belief

    def without_clubs(self, belief: Belief) -> Belief:
        return belief.part(slice(self._shared))

    def of_club(self, belief: Belief, slot: int) -> Belief:
        start = self._shared + slot * len(self.club)
        return belief.part(slice(start, start + len(self.club)))

    def joined(self, belief: Belief, club: Belief | None, route: Route | None) -> Belief:
        size = len(self.club)
        if club is None:
            spread = np.array([trait.spread for trait in self.club])
            club = Belief(np.zeros(size), np.diag(spread**2))
        link = np.zeros((size, len(belief.mean)))
        if route is not None:
            first = np.eye(size)[0]
            link[0, len(self.league) + route] = 1
            club = Belief(
                club.mean + first * self.shifts[route],
                club.covariance + np.diag(first) * self.move_jump**2,
            )
        return belief.extended(club, link)

    def design(self, clubs: int, slots: np.ndarray, loadings: np.ndarray) -> np.ndarray:
        """Rows that read, for pairs of `slots`, each `Kind` of trait times its loading."""
        sides = np.zeros((len(slots), clubs))
        rows = np.arange(len(slots))
        sides[rows, slots[:, 0]] = 1
        sides[rows, slots[:, 1]] = self.away_sign
        reach = np.zeros((len(slots), self._shared + clubs * len(self.club)))
        reach[:, : len(self.league)] = 1
        reach[:, self._shared :] = sides.repeat(len(self.club), axis=1)
        return reach * loadings[:, self._column("kind", clubs)]

    def strengths(self, belief: Belief) -> np.ndarray:
        true = np.array([trait.kind == Kind.TRUE for trait in self.club])
        return belief.mean[self._shared :].reshape(-1, len(self.club)) @ true
