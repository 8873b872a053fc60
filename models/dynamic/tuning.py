"""The model's constants. `scripts/tune_dynamic.py` fits them and writes `constants.json`."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from math import inf

from pydantic import TypeAdapter

from pitchcast.models.dynamic.axis import Axis
from pitchcast.models.dynamic.stakes import Stakes


@dataclass(frozen=True, kw_only=True)
class Weights:
    """How a match is read as supremacy. Each noise is a standard deviation.

    A reading with infinite noise is ignored.
    """

    goal: float
    win: float
    """Winning says more than its margin, and a rout less."""
    power: float = 1
    """The margin is raised to this before it is weighed."""
    xg_share: float = 0
    """The share of the result that expected goals take over."""
    result_noise: float = 1.2
    chances: tuple[float, float, float, float, float] = (0, 0, 0, 0, 0)
    """Shots on and off target, corners, xG and non-shot xG, each over the league's norm."""
    chances_noise: float = inf
    overlap: float = 0
    """How much of the luck in the chances shows again in the result."""
    finishing_noise: float = 1.2
    """The noise left in the result once the chances are known."""
    red_card_result: float = 0
    red_card_chances: float = 0
    odds: float = 1
    odds_pace: float = 0
    """The power of the priced goal rate, over the usual one, by which odds are scaled."""
    odds_noise: float = inf
    closing_noise: float = inf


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
class Pace:
    axis: Axis
    weights: PaceWeights


@dataclass(frozen=True, kw_only=True)
class Level:
    """The constants that depend on which signals the matches have."""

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


@dataclass(frozen=True, kw_only=True)
class Links:
    """How the levels of leagues differ and change."""

    spread: float
    """The standard deviation of a league's level when nothing is known."""
    drift: float
    move_noise: float
    """The noise in what one club's move shows of the gap between two leagues."""


@dataclass(frozen=True, kw_only=True)
class Cups:
    """The constants of cup ties, and of teams that play in no league."""

    result: Weights | None = None
    """How a result is read, if not as in a league."""
    greatest_surprise: float
    friendly: float = 1
    """The share of the gap between two teams that shows in a friendly."""
    advantage: float
    advantage_spread: float
    own_advantage: float
    """The spread of each competition's own home advantage. `own_pace` is that of its pace."""
    own_pace: float
    ground_spread: float
    drift: float
    newcomer_gap: float
    """How far a new team is expected to lie below the other teams that have no league."""
    likeness: float
    """How far that expectation moves towards its first opponent."""
    newcomer_spread: float
    newcomer_variety: float
    """The multiple of those other teams' spread that is added to a new team's."""
    pace: float
    pace_spread: float
    pace_drift: float
    pace_noise: float
    """Beyond that of Poisson goals."""


@dataclass(frozen=True, kw_only=True)
class Constants:
    """Spreads and noises are standard deviations, and a drift is that of a year's steps."""

    levels: dict[str, Level]
    """For histories with `results`, `xg`, `stats` and `past_odds`."""
    pace: Pace
    stakes: Stakes
    links: Links
    cups: dict[str, Cups]
    """For `clubs` and for `nations`."""


def read_constants(text: bytes) -> Constants:
    """From JSON, as `scripts/tune_dynamic.py` writes it."""
    return TypeAdapter(Constants).validate_json(text)


@cache
def shipped_constants() -> Constants:
    return read_constants(files(__package__).joinpath("constants.json").read_bytes())
