"""The state of one division along one axis, supremacy or pace, and how that state moves."""

from dataclasses import asdict, dataclass
from enum import IntEnum
from functools import cache, cached_property

import numpy as np

from pitchcast.models.dynamic.belief import Belief


class Kind(IntEnum):
    """What a trait describes. Only `TRUE` traits move the goals that are forecast."""

    TRUE = 0
    CHANCES_BIAS = 1
    MARKET_BIAS = 2


class Route(IntEnum):
    """How a club came to a division that it was not in last season."""

    PROMOTED = 0
    RELEGATED = 1
    OUTSIDE = 2
    SIDEWAYS = 3
    """From a league that is not known to lie above or below."""


_SIDEWAYS_SPREAD = 0.4
"""Such a league may be a division higher or lower, which is learned from the clubs that move."""


@dataclass(frozen=True, kw_only=True)
class Trait:
    """A quantity, in log goal rates, that fades towards zero and takes random steps."""

    kind: Kind = Kind.TRUE
    spread: float
    """The standard deviation when nothing is known."""
    half_life_days: float = 1e9
    drift: float = 0
    """The standard deviation of a year's steps, before they fade."""
    kept: float = 1
    """The share that survives a close season."""
    jump: float = 0
    """The standard deviation of the step that a close season brings."""
    away_sign: int = -1
    """A club's trait counts once at home, and this many times away."""
    reaction: float = 0
    """How far it follows what a match showed beyond its odds."""


@dataclass(frozen=True, kw_only=True)
class Axis:
    """The state is the league's traits, a correction to each of `shifts`, then each club's traits.

    A club's first trait is its stature, which alone changes when the club changes division.
    """

    usual: float
    """The value for two average clubs in an average league."""
    league: tuple[Trait, ...]
    club: tuple[Trait, ...]
    founder_spread: float
    """The spread of stature in a league's first season."""
    shifts: tuple[float, float, float] = (0, 0, 0)
    """What being promoted, relegated or from outside adds to stature."""
    shift_spread: float
    kept_on_move: float = 1
    """The share of stature that follows a club to another division."""
    move_jump: float = 0
    """The standard deviation of the further step in stature that such a move brings."""
    kept_on_return: float = 0
    """The share that a club still has after a season or more outside the data."""

    def prior(self) -> Belief:
        """A league about which nothing is known, with no clubs yet."""
        return _unknown(self._traits["spread"][: self._shared])

    def aged(self, belief: Belief, days: int) -> Belief:
        if not days:
            return belief
        layout = self._layout(belief)
        kept, variance = self._fading(days)
        return belief.aged(kept[layout], variance[layout])

    def next_season(self, belief: Belief, summers: int, slot: int | None = None) -> Belief:
        """The league's own part of `belief`, or the club's in `slot`, after close seasons.

        Matches reveal only how clubs differ, so they are first measured from their average.
        What that takes out of a trait that counts on both sides goes to the league.
        """
        layout = self._layout(belief)
        traits = np.arange(self._shared, self._shared + len(self.club))
        averages = (layout == traits[:, None]) / (layout == traits[0]).sum()
        if slot is None:
            traits = np.arange(self._shared)
            reading = np.eye(self._shared, len(layout))
            levels = [trait.kind for trait in self.league]
            for trait, average in zip(self.club, averages, strict=True):
                reading[levels.index(trait.kind)] += (1 + trait.away_sign) * average
        else:
            reading = np.eye(len(traits), len(layout), traits[0] + slot * len(traits)) - averages
        belief = belief.mapped(reading)
        for _ in range(summers):
            belief = belief.aged(self._traits["kept"][traits], self._traits["jump"][traits] ** 2)
        return belief

    def joined(self, belief: Belief, record: Belief | None, route: Route | None) -> Belief:
        """`belief` with one more club, from its `record` if it has one.

        With no `route` the club stays in its division or, having no record, founds the league.
        """
        spreads = self._traits["spread"][self._shared :]
        stature = np.eye(len(spreads))[0]
        link = np.zeros((len(spreads), len(belief.mean)))
        if route is None:
            founder = _unknown(np.where(stature, self.founder_spread, spreads))
            return belief.extended(record or founder, link)
        shift = (*self.shifts, 0)[route]
        if record is None:
            record = _unknown(spreads)
        elif route == Route.OUTSIDE:
            shift += self.kept_on_return * (record.mean[0] - shift)
            record = _unknown(spreads)
        elif route != Route.SIDEWAYS:
            record = record.aged(
                np.where(stature, self.kept_on_move, 1), stature * self.move_jump**2
            )
        link[0, len(self.league) + route] = 1
        return belief.extended(record.moved(shift * stature), link)

    def design(
        self, belief: Belief, slots: np.ndarray, venues: np.ndarray, loadings: np.ndarray
    ) -> np.ndarray:
        """A row for each pair of home and away `slots`, reading each `Kind` times its loading.

        Traits that do not change sign with the side count only where `venues` is 1.
        """
        layout = self._layout(belief)
        design = np.zeros((len(slots), len(layout)))
        design[:, : len(self.league)] = venues[:, None]
        clubs = design[:, self._shared :].reshape(len(slots), -1, len(self.club))
        rows = np.arange(len(slots))
        signs = self._traits["away_sign"][self._shared :]
        clubs[rows, slots[:, 0]] = at_home = np.where(signs > 0, venues[:, None], 1)
        clubs[rows, slots[:, 1]] = at_home * signs
        return design * loadings[:, self._traits["kind"][layout]]

    def club_design(
        self, belief: Belief, slot: int, sign: float, venue: float, loadings: list[float]
    ) -> np.ndarray:
        """The row for one club's part in a cup tie, where its strength counts `sign` times."""
        design = np.zeros(len(belief.mean))
        design[self._shared :].reshape(-1, len(self.club))[slot] = [
            loadings[trait.kind] * (venue if trait.away_sign > 0 else sign) for trait in self.club
        ]
        return design

    @property
    def summer_variance(self) -> float:
        """What the steps of one close season add to the variance of a club's strength."""
        return sum(t.jump**2 for t in self.club if t.kind == Kind.TRUE and t.away_sign < 0)

    def reacted(self, belief: Belief, surprises: np.ndarray) -> Belief:
        """`belief` moved as the market will move, given each entry's share of the surprises."""
        return belief.moved(self._traits["reaction"][self._layout(belief)] * surprises)

    def club_totals(self, belief: Belief, away_sign: int) -> np.ndarray:
        """For each slot, the sum of its true traits that have this `away_sign`."""
        wanted = [trait.kind == Kind.TRUE and trait.away_sign == away_sign for trait in self.club]
        return belief.mean[self._shared :].reshape(-1, len(self.club)) @ wanted

    def level(self, belief: Belief) -> float:
        """The value for two average clubs in this league."""
        true = [trait.kind == Kind.TRUE for trait in self.league]
        return self.usual + belief.mean[: len(self.league)] @ true

    def ahead(self, belief: Belief, slots: np.ndarray, days: np.ndarray) -> Belief:
        """The joint belief about the strength of each of `slots`, that many `days` on."""
        layout = self._layout(belief)
        design = np.zeros((len(slots), len(layout)))
        design[:, self._shared :].reshape(len(slots), -1, len(self.club))[
            np.arange(len(slots)), slots
        ] = [trait.kind == Kind.TRUE and trait.away_sign == -1 for trait in self.club]
        kept, variance = self._fading(days[:, None])
        known = belief.mapped(design * kept[:, layout])
        # Two dates share the steps taken before the earlier one, less what fades between them.
        carried, _ = self._fading(np.abs(days[:, None] - days)[..., None])
        steps = np.minimum(variance[:, None], variance) * carried
        drift = sum(
            design[:, layout == trait] @ design[:, layout == trait].T * steps[..., trait]
            for trait in range(steps.shape[2])
        )
        return Belief(known.mean, known.covariance + drift)

    @cached_property
    def _shared(self) -> int:
        return len(self.league) + len(Route)

    @cached_property
    def _traits(self) -> dict[str, np.ndarray]:
        """Each field of `Trait`, over the shared traits and those of one club."""
        # An axis that promotion does not shift has no gap between leagues to learn.
        sideways = _SIDEWAYS_SPREAD if any(self.shifts) else self.shift_spread
        spreads = (self.shift_spread,) * len(self.shifts) + (sideways,)
        shifts = tuple(Trait(spread=spread, jump=spread / 8) for spread in spreads)
        rows = [asdict(trait) for trait in self.league + shifts + self.club]
        return {field: np.array([row[field] for row in rows]) for field in rows[0]}

    def _layout(self, belief: Belief) -> np.ndarray:
        """For each entry of the state, its place in `_traits`."""
        return _repeating(len(belief.mean), self._shared, len(self.club))

    def _fading(self, days: np.ndarray | int) -> tuple[np.ndarray, np.ndarray]:
        """The share of each trait left after `days`, and the variance that it has gained."""
        rate = np.log(2) / self._traits["half_life_days"]
        variance = self._traits["drift"] ** 2 / 365 * -np.expm1(-2 * rate * days) / (2 * rate)
        return np.exp(-rate * days), variance


@cache
def _repeating(size: int, start: int, period: int) -> np.ndarray:
    return np.append(np.arange(start), start + np.arange(size - start) % period)


def _unknown(spreads: np.ndarray) -> Belief:
    return Belief(np.zeros(len(spreads)), np.diag(spreads**2))
