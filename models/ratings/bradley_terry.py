"""Bradley-Terry models of who wins, which ignore by how much."""

import numpy as np
from scipy.special import expit, logit, softmax

from pitchcast.models.outcomes import PROBABILITIES
from pitchcast.models.paired.likelihood import Design
from pitchcast.models.paired.newton import Expansion
from pitchcast.models.paired.strength_model import Days, Shrinkage, StrengthModel, Term
from pitchcast.models.ratings.expected_score import USUAL_EVEN_DRAW, scores, split_draws

# The predictors are the home side's lead in log strength, and a term for draws.
_HOME, _AWAY = np.array([[1.0], [0]]), np.array([[-1.0], [0]])


def plain(predictors: np.ndarray, goals: np.ndarray) -> Expansion:
    """Two separate logistic models: of the home side's score, and of whether it is a draw."""
    observed = np.array([scores(goals), goals[0] == goals[1]])
    odds = np.exp(predictors)
    expected = odds / (1 + odds)
    value = (observed * predictors - np.log(1 + odds)).sum(axis=0)
    return Expansion(value, observed - expected, np.eye(2)[..., None] * expected * (expected - 1))


def davidson(predictors: np.ndarray, goals: np.ndarray) -> Expansion:
    """Home, draw and away in proportion to exp(lead / 2), exp(draw term) and exp(-lead / 2)."""
    lead, draw_term = predictors
    home, draw = np.exp(lead / 2), np.exp(draw_term)
    away = 1 / home
    total = home + draw + away
    p_draw, expected = draw / total, (home - away) / (2 * total)
    observed, drawn = np.sign(goals[0] - goals[1]) / 2, goals[0] == goals[1]
    mixed = expected * p_draw
    return Expansion(
        observed * lead + drawn * draw_term - np.log(total),
        np.array([observed - expected, drawn - p_draw]),
        np.array([[expected**2 + (p_draw - 1) / 4, mixed], [mixed, p_draw * (p_draw - 1)]]),
    )


class BradleyTerry(StrengthModel):
    """Plain Bradley-Terry strengths, with no home advantage and a draw as half a win.

    After Bradley and Terry (1952): i beats j with probability s_i / (s_i + s_j). Matches within
    `window_days` count alike. `shrinkage` is the prior precision of log(s), which keeps an
    unbeaten side finite. To forecast, even sides are taken to draw as often as the league does.
    """

    _family = plain
    _design = Design(_HOME, _AWAY, shared=np.array([[0.0], [1]]), neutral=np.array([[0.0], [1]]))
    _terms = (Term("draw_log_odds", logit(USUAL_EVEN_DRAW), 3),)
    _strength_names = ("log_strength",)
    _strength_per_goal = 0.95
    _information_per_match = 0.22

    def __init__(self, *, window_days: Days = 730, shrinkage: Shrinkage = 3) -> None:
        self.window_days = window_days
        self.shrinkage = shrinkage

    def _columns(self, predictors: np.ndarray) -> dict[str, np.ndarray]:
        return split_draws(predictors[0], expit(predictors[1]))


class Davidson(StrengthModel):
    """Bradley-Terry strengths with draws, home advantage and time decay.

    After Davidson (1970): home, draw and away are in proportion to h s_i, v sqrt(h s_i s_j) and
    s_j, where log(h) is the `home_advantage` and log(v) the `draw_term`. The settings are those of
    the goal models, with `shrinkage` as the prior precision of log(s).
    """

    _family = davidson
    _design = Design(_HOME, _AWAY, shared=np.eye(2), neutral=np.diag([0.0, 1]))
    _terms = (Term("home_advantage", 0.5, 10), Term("draw_term", -0.2, 10))
    _strength_names = ("log_strength",)
    _strength_per_goal = 1.35
    _information_per_match = 0.16

    def __init__(
        self, *, half_life_days: Days = 300, window_days: Days = 1096, shrinkage: Shrinkage = 1
    ) -> None:
        self.half_life_days = half_life_days
        self.window_days = window_days
        self.shrinkage = shrinkage

    def _columns(self, predictors: np.ndarray) -> dict[str, np.ndarray]:
        lead, draw_term = predictors
        chances = softmax([lead / 2, draw_term, -lead / 2], axis=0)
        return dict(zip(PROBABILITIES, chances, strict=True))
