"""Which constants are fitted, and the round, uninformed values from which they start."""

from collections.abc import Iterable
from dataclasses import replace
from math import exp

from scipy.special import expit

from pitchcast.models.dynamic.axis import Axis, Kind, Trait
from pitchcast.models.dynamic.stakes import Stakes
from pitchcast.models.dynamic.tuning import (
    Constants,
    Cups,
    Level,
    Links,
    Pace,
    PaceWeights,
    Weights,
)

CHANCES_AT_HOME = Trait(kind=Kind.CHANCES_BIAS, spread=0.1, drift=0.02)
"""How much more home advantage the chances show than the goals do."""


class Free:
    """Turns the coordinates of a point into constants, one for each call. Zero is the start."""

    def __init__(self, point: Iterable[float] = ()) -> None:
        self._point = iter(point)
        self.count = 0

    def size(self, start: float) -> float:
        """A number above 0."""
        return start * exp(self._next())

    def share(self) -> float:
        """A number from 0 to 1, starting at a half."""
        return float(expit(2 * self._next()))

    def number(self, start: float = 0, unit: float = 0.5) -> float:
        """A number of either sign, probably within a `unit` or two of its start."""
        return start + unit * self._next()

    def _next(self) -> float:
        self.count += 1
        return float(next(self._point, 0))


def neutral() -> Constants:
    free = Free()
    levels = {name: level(free, name) for name in ("results", "stats", "past_odds")}
    both = {kind: cups(free, kind) for kind in ("clubs", "nations")}
    return Constants(
        levels=levels, pace=pace(free), stakes=stakes(free), links=links(free), cups=both
    )


def level(free: Free, name: str) -> Level:
    """A club's traits are its stature, squad, form, own ground and, with shots, finishing."""
    size, share, number = free.size, free.share, free.number
    has_shots, has_odds = name != "results", name == "past_odds"

    def reaction() -> float:
        return number(unit=0.02) if has_odds else 0

    league = [Trait(spread=size(0.1), drift=size(0.02))]
    club = [
        Trait(spread=size(0.2), jump=size(0.1), reaction=reaction()),
        Trait(
            spread=size(0.1),
            half_life_days=size(500),
            drift=size(0.2),
            kept=share(),
            jump=size(0.1),
            reaction=reaction(),
        ),
        Trait(
            spread=0.05,
            half_life_days=size(50),
            drift=size(0.3),
            kept=0,
            jump=0.05,
            reaction=reaction(),
        ),
        Trait(spread=size(0.03), kept=0.95, jump=size(0.01), away_sign=1),
    ]
    # The noise of a bare result is not fitted: it is the unit of all the other spreads.
    weights = Weights(goal=size(0.5), win=number(0.5))
    if has_shots:
        league.append(CHANCES_AT_HOME)
        club.append(finishing(free))
        weights = replace(
            with_chances(free, weights, (size(0.5), size(0.5), size(0.5), 0, 0)),
            red_card_result=number(),
            red_card_chances=number(),
        )
    if has_odds:
        league.append(Trait(kind=Kind.MARKET_BIAS, spread=0.05, drift=size(0.02)))
        weights = replace(
            weights, odds=size(1), odds_pace=number(), odds_noise=size(0.3), closing_noise=size(0.2)
        )
    supremacy = Axis(
        usual=number(0.25, 0.1),
        league=tuple(league),
        club=tuple(club),
        founder_spread=size(0.3),
        shifts=(number(), number(), number()),
        shift_spread=size(0.1),
        kept_on_move=number(1, 0.2),
        move_jump=size(0.1),
        kept_on_return=share(),
    )
    return Level(supremacy=supremacy, weights=weights, scale=size(1), doubt=1, blind_spot=0)


def finishing(free: Free) -> Trait:
    return Trait(
        kind=Kind.CHANCES_BIAS, spread=free.size(0.1), kept=free.share(), jump=free.size(0.1)
    )


def with_chances(free: Free, weights: Weights, chances: tuple[float, ...]) -> Weights:
    return replace(
        weights,
        chances=chances,
        chances_noise=free.size(1),
        overlap=free.share(),
        finishing_noise=free.size(1),
    )


def pace(free: Free) -> Pace:
    size, share = free.size, free.share
    axis = Axis(
        usual=free.number(0.25, 0.1),
        league=(
            Trait(spread=0.1, drift=size(0.03), jump=size(0.01)),
            Trait(kind=Kind.CHANCES_BIAS, spread=0.15, drift=size(0.03)),
            Trait(kind=Kind.MARKET_BIAS, spread=0.05, drift=size(0.03)),
        ),
        club=(
            Trait(
                spread=size(0.05),
                half_life_days=size(500),
                drift=size(0.05),
                kept=share(),
                jump=size(0.05),
                away_sign=1,
            ),
            Trait(kind=Kind.CHANCES_BIAS, spread=0.05, kept=share(), jump=size(0.05), away_sign=1),
        ),
        founder_spread=size(0.05),
        shift_spread=0.02,
    )
    weights = PaceWeights(
        xg_share=0,
        result_noise=0.6,
        chances=(size(0.3), size(0.3), size(0.1)),
        chances_noise=size(0.3),
        totals_noise=size(0.1),
        draw_noise=size(0.1),
    )
    return Pace(axis=axis, weights=weights)


def stakes(free: Free) -> Stakes:
    gains = tuple(free.size(0.1) for _ in range(5))
    return Stakes(gains=gains, reach=free.size(2), fading=free.size(0.1))


def links(free: Free) -> Links:
    return Links(spread=free.size(0.5), drift=free.size(0.05), move_noise=free.size(0.3))


def cups(free: Free, kind: str) -> Cups:
    size, number = free.size, free.number
    constants = Cups(
        greatest_surprise=size(5),
        advantage=number(0.3, 0.1),
        advantage_spread=0.1,
        own_advantage=size(0.05),
        own_pace=size(0.05),
        ground_spread=size(0.05),
        drift=size(0.2),
        newcomer_gap=number(),
        likeness=free.share(),
        newcomer_spread=0.5,
        newcomer_variety=size(0.5),
        pace=number(0.25, 0.1),
        pace_spread=size(0.1),
        pace_drift=size(0.03),
        pace_noise=size(0.2),
    )
    if kind == "clubs":
        return constants
    result = Weights(goal=size(0.5), win=number(0.5), power=size(1))
    return replace(constants, result=result, friendly=size(1))
