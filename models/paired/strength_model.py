"""Club strengths by penalised maximum likelihood, with older matches counting for less."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, NamedTuple

import numpy as np
import pandas as pd
from annotated_types import Ge, Gt

from pitchcast.models.paired.arrivals import TIER_GAP_GOALS, Arrivals, Pairings
from pitchcast.models.paired.likelihood import Design, Family, Likelihood
from pitchcast.models.paired.newton import Quadratic, maximise
from pitchcast.models.paired.penalty import Penalty
from pitchcast.models.paired.walking import WalkingForecaster

Days = Annotated[float, Gt(0)] | None
Shrinkage = Annotated[float, Ge(0)]

# Adding a constant to every club changes no forecast. This picks one answer when shrinkage is 0.
_LEAST_SHRINKAGE = 1e-6


class Term(NamedTuple):
    """A parameter that all matches share. Its prior precision is `firmness` times the shrinkage."""

    name: str
    usual: float
    firmness: float
    bounds: tuple[float, float] = (-np.inf, np.inf)
    """Only a model's last term may have bounds."""


@dataclass(frozen=True, eq=False)
class StrengthFit:
    """A fit. Arrays over clubs cover the whole history, with one more entry for a stranger."""

    shared: np.ndarray
    levels: np.ndarray
    """The strengths of each division's average club."""
    strengths: np.ndarray
    centres: np.ndarray
    """What the strengths were shrunk towards."""
    weights: np.ndarray
    """The summed weight of each club's matches."""
    likelihood: Likelihood


class StrengthModel(WalkingForecaster[StrengthFit]):
    """The fit behind Bradley-Terry and the goal models. A subclass declares what differs.

    A club is shrunk towards the level of its division, plus the usual edge of the clubs that came
    into the division as it did. The levels are fitted too: clubs that have moved link them.
    """

    half_life_days: float | None = None
    window_days: float | None
    shrinkage: float

    _family: ClassVar[Family]
    _design: ClassVar[Design]
    _terms: ClassVar[tuple[Term, ...]]
    _strength_names: ClassVar[tuple[str, ...]]
    _strength_precision: ClassVar[np.ndarray] = np.eye(1)
    """The inverse of the prior correlation between a club's kinds of strength."""
    _strength_per_goal: ClassVar[float]
    """The gain in every kind of strength that is worth one goal of margin."""
    _information_per_match: ClassVar[float]
    """Roughly what one match adds to the precision of a strength."""

    @property
    def strengths_(self) -> pd.DataFrame:
        """The strengths of each club that played within the window, on a log scale."""
        rated = np.flatnonzero(self.state_.weights)
        teams = pd.Index(self.arrivals_.history.club_names[rated].tolist(), name="team")
        strengths = self.state_.strengths[:, rated].T
        return pd.DataFrame(strengths, teams, list(self._strength_names)).sort_index()

    @property
    def parameters_(self) -> dict[str, float]:
        """The terms that all matches share, such as `home_advantage`."""
        names = (term.name for term in self._terms)
        return dict(zip(names, self.state_.shared.tolist(), strict=True))

    @property
    def log_likelihood_(self) -> float:
        """The weighted log-likelihood of the fitted matches, without the penalty."""
        state = self.state_
        fitted = np.append(state.strengths[:, state.weights > 0], state.shared)
        value, _, _ = state.likelihood(fitted)
        return float(value)

    def _learn(self, arrivals: Arrivals, known: int, earlier: StrengthFit | None) -> StrengthFit:
        likelihood, weights = self._likelihood(arrivals, known)
        rated = np.flatnonzero(weights)
        divisions, edges = arrivals.standing(rated, known)
        levels = -TIER_GAP_GOALS * self._strength_per_goal * arrivals.tiers
        centres = levels[divisions] + self._strength_per_goal * edges
        shrinkage = max(self.shrinkage, _LEAST_SHRINKAGE)
        penalty = Penalty(
            between_kinds=shrinkage * self._strength_precision,
            of_terms=shrinkage * np.array([term.firmness for term in self._terms]),
            divisions=divisions,
            sizes=np.bincount(divisions, minlength=len(levels)),
        )
        usual = np.append(np.tile(centres, self._design.kinds), [t.usual for t in self._terms])

        def penalised(parameters: np.ndarray) -> Quadratic:
            value, gradient, hessian = likelihood(parameters)
            pull = penalty @ (parameters - usual)
            value = value - pull @ (parameters - usual) / 2
            return Quadratic(value, gradient - pull, lambda: penalty.solver(hessian))

        starts = [usual]
        # Without shrinkage a strength may be all but infinite, which is no place to start from.
        if earlier and self.shrinkage:
            clubs = np.minimum(rated, len(earlier.weights) - 1)
            carried = np.where(earlier.weights[clubs] > 0, earlier.strengths[:, clubs], centres)
            starts.insert(0, np.append(carried, earlier.shared))
        fitted, shared = self._design.split(maximise(penalised, starts, self._terms[-1].bounds))

        shifts = penalty.shifts(fitted - centres)
        strengths, all_centres = np.zeros((2, len(fitted), len(weights)))
        strengths[:, rated], all_centres[:, rated] = fitted, centres + shifts[:, divisions]
        return StrengthFit(shared, levels + shifts, strengths, all_centres, weights, likelihood)

    def _predictors(self, state: StrengthFit, pairings: Pairings) -> np.ndarray:
        # A club that has just moved has a new centre. It follows as far as its record leaves room.
        clubs = pairings.clubs
        centres = state.levels[:, pairings.divisions] + self._strength_per_goal * pairings.edges
        shrinkage = max(self.shrinkage, _LEAST_SHRINKAGE)
        room = shrinkage / (shrinkage + self._information_per_match * state.weights[clubs])
        strengths = state.strengths[:, clubs] + room * (centres - state.centres[:, clubs])
        return self._design.predictors(
            strengths[:, 0], strengths[:, 1], state.shared, pairings.neutral
        )

    def _likelihood(self, arrivals: Arrivals, known: int) -> tuple[Likelihood, np.ndarray]:
        """The likelihood of the matches in the window, and each club's weight in it."""
        history = arrivals.history
        half_life = self.half_life_days or np.inf
        today = history.days[known - 1] if known else 0
        # The second limit only keeps weights from rounding to zero.
        reach = int(min(self.window_days or np.inf, 1000 * half_life, 1e9))
        window = slice(history.days.searchsorted(today - reach), known)
        weights = np.exp2((history.days[window] - today) / half_life)
        clubs = history.clubs[:, window]
        club_weights = np.bincount(clubs.ravel(), np.tile(weights, 2), len(history.club_names) + 1)
        renumbered = (np.cumsum(club_weights > 0) - 1).take(clubs)
        family, goals = type(self)._family, history.goals[:, window]
        neutral = history.neutral[window]
        return Likelihood(family, self._design, renumbered, goals, weights, neutral), club_weights
