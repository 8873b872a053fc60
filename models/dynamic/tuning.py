"""The model's constants, chosen on seasons up to 2016/17. See docs/dynamic-model.md."""

from dataclasses import dataclass

from pitchcast.models.dynamic.axis import Axis, Kind, Trait


@dataclass(frozen=True, kw_only=True)
class Weights:
    """How a match is read as supremacy. Each noise is a standard deviation.

    By default chances and odds are so noisy as to be ignored.
    """

    goal: float
    win: float
    """Winning says more than its margin, and a rout less."""
    xg_share: float = 0.35
    """The share of the result that expected goals take over."""
    result_noise: float = 1.2
    chances: tuple[float, float, float] = (1, 1, 1)
    """Shots on target, shots off target and corners, each as a multiple of the league's norm."""
    chances_noise: float = 100
    overlap: float = 0
    """How much of the luck in the chances shows again in the result."""
    finishing_noise: float = 1.2
    """The noise left in the result once the chances are known."""
    red_card_result: float = 0
    red_card_chances: float = 0
    odds: float = 1
    odds_pace: float = 0
    """The power of the priced goal rate, over the usual one, by which odds are scaled."""
    odds_noise: float = 100
    closing_noise: float = 100


@dataclass(frozen=True, kw_only=True)
class PaceWeights:
    """How a match is read as pace."""

    xg_share: float
    result_noise: float
    chances: tuple[float, float, float]
    chances_noise: float
    totals_noise: float
    draw_noise: float
    """The noise of odds that lack over and under, so that the draw's price sets the pace."""


@dataclass(frozen=True, kw_only=True)
class Tuning:
    """The constants for one level of information."""

    supremacy: Axis
    weights: Weights
    scale: float
    """The supremacy that is forecast for each unit of strength in the filter."""
    doubt: float
    """Multiplies the filter's standard deviations in a season's simulation.

    Match forecasts depend only on ratios of variances, so their size is set by final tables.
    """
    blind_spot: float
    """The standard deviation of a lasting error in a club's strength that no signal shows."""


_LEAGUE = (
    Trait(spread=0.08, drift=0.02),
    Trait(kind=Kind.CHANCES_BIAS, spread=0.08, drift=0.02),
    Trait(kind=Kind.MARKET_BIAS, spread=0.04, drift=0.02),
)
"""Home advantage, and how much more of it the chances and the odds show."""

# A club's traits are its stature, its squad, its form, its own ground's advantage and, where
# there are shots, how far its chances flatter it.
TUNINGS = {
    "results": Tuning(
        supremacy=Axis(
            usual=0.28,
            league=_LEAGUE[:1],
            club=(
                Trait(spread=0.19, jump=0.11),
                Trait(spread=0.1, half_life_days=840, drift=0.19, kept=0.81, jump=0.13),
                Trait(spread=0.04, half_life_days=92, drift=0.27, kept=0, jump=0.04),
                Trait(spread=0.03, kept=0.95, jump=0.012, away_sign=1),
            ),
            founder_spread=0.26,
            shifts=(-0.68, 0.56, -0.36),
            shift_spread=0.08,
            kept_on_move=0.9,
            kept_on_return=0.56,
        ),
        weights=Weights(goal=0.58, win=0.4),
        scale=1.01,
        doubt=0.75,
        blind_spot=0.17,
    ),
    "stats": Tuning(
        supremacy=Axis(
            usual=0.28,
            league=_LEAGUE[:2],
            club=(
                Trait(spread=0.15, jump=0.13),
                Trait(spread=0.1, half_life_days=430, drift=0.29, kept=0.94, jump=0.13),
                Trait(spread=0.04, half_life_days=30, drift=0.58, kept=0, jump=0.04),
                Trait(spread=0.03, kept=0.95, jump=0.014, away_sign=1),
                Trait(kind=Kind.CHANCES_BIAS, spread=0.07, kept=0.29, jump=0.16),
            ),
            founder_spread=0.4,
            shifts=(-0.76, 0.61, -0.2),
            shift_spread=0.08,
            kept_on_move=0.88,
            kept_on_return=0.67,
        ),
        weights=Weights(
            goal=0.56,
            win=0.51,
            chances=(0.59, 0.46, 0.38),
            chances_noise=0.9,
            overlap=0.63,
            finishing_noise=1.03,
            red_card_result=0.54,
            red_card_chances=-0.37,
        ),
        scale=1.02,
        doubt=0.84,
        blind_spot=0.09,
    ),
    "past_odds": Tuning(
        supremacy=Axis(
            usual=0.28,
            league=_LEAGUE,
            club=(
                Trait(spread=0.3, jump=0.27, reaction=0.01),
                Trait(
                    spread=0.1,
                    half_life_days=460,
                    drift=0.18,
                    kept=0.66,
                    jump=0.067,
                    reaction=0.0043,
                ),
                Trait(
                    spread=0.04, half_life_days=60, drift=0.48, kept=0, jump=0.04, reaction=0.009
                ),
                Trait(spread=0.03, kept=0.95, jump=0.0047, away_sign=1),
                Trait(kind=Kind.CHANCES_BIAS, spread=0.07, kept=0.18, jump=0.088),
            ),
            founder_spread=0.4,
            shifts=(-0.37, 0.72, -0.36),
            shift_spread=0.08,
            kept_on_move=0.89,
            kept_on_return=0.4,
        ),
        weights=Weights(
            goal=0.55,
            win=0.53,
            chances=(0.52, 0.5, 0.4),
            chances_noise=0.86,
            overlap=0.51,
            finishing_noise=0.97,
            red_card_result=0.46,
            red_card_chances=-0.47,
            odds=1.01,
            odds_pace=-0.5,
            odds_noise=0.29,
            closing_noise=0.12,
        ),
        scale=1,
        doubt=0.44,
        blind_spot=0.19,
    ),
}

PACE = Axis(
    usual=0.28,
    league=(
        Trait(spread=0.1, drift=0.02, jump=0.0072),
        Trait(kind=Kind.CHANCES_BIAS, spread=0.15, drift=0.03),
        Trait(kind=Kind.MARKET_BIAS, spread=0.04, drift=0.039),
    ),
    club=(
        Trait(spread=0.078, half_life_days=790, drift=0.079, kept=0.75, jump=0.032, away_sign=1),
        Trait(kind=Kind.CHANCES_BIAS, spread=0.05, kept=0.8, jump=0.033, away_sign=1),
    ),
    founder_spread=0.08,
    shift_spread=0.02,
)

PACE_WEIGHTS = PaceWeights(
    xg_share=0.35,
    result_noise=0.61,
    chances=(0.44, 0.39, 0),
    chances_noise=0.17,
    totals_noise=0.096,
    draw_noise=0.13,
)
