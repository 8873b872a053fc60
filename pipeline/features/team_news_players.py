"""What each player is worth to his side, and how likely he is to start, from earlier matches."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from pitchcast.pipeline.sources.players.schema import TEAM_SIZE

VALUES = ["importance", "premium", "root_premium", "share", "chances", "ownership"]
"""Measures of a player's worth. The forecaster learns what each is worth in goals."""

_SHORT_REST = np.timedelta64(5, "D")
_DOUBT_POWER = 1.5
"""Players given half a chance of playing start about a third as often as fit ones."""
_START_PRIOR_ROWS = 20


class _Earlier:
    """Fading sums over each group's earlier recorded rows."""

    def __init__(self, squads: pd.DataFrame, keys: list[str]) -> None:
        groups = squads.groupby(keys, sort=False)
        self._groups = groups.ngroup().to_numpy()
        self._is_recorded = squads["is_recorded"].to_numpy()
        # Every group's first row, then every group's second, so that each step is one array.
        rank = groups.cumcount().to_numpy()
        self._steps = np.split(rank.argsort(kind="stable"), np.bincount(rank).cumsum()[:-1])

    def sum(self, values: np.ndarray, kept: float) -> np.ndarray:
        """Each match multiplies the sum by `kept`. With 0, this is the latest value."""
        added = np.where(self._is_recorded, np.nan_to_num(values), 0)
        factors = np.where(self._is_recorded, kept, 1)
        totals, found = np.zeros(len(values)), np.empty(len(values))
        for rows in self._steps:
            groups = self._groups[rows]
            found[rows] = before = totals[groups]
            totals[groups] = before * factors[rows] + added[rows]
        return found

    def ratio(
        self, values: np.ndarray, weights: np.ndarray, kept: float, prior: tuple[float, float]
    ) -> np.ndarray:
        """The sum of `values` over that of `weights`. `prior` is a ratio and its weight."""
        usual, weight = prior
        return (self.sum(values, kept) + usual * weight) / (self.sum(weights, kept) + weight)


def rated(squads: pd.DataFrame, sides: pd.DataFrame) -> pd.DataFrame:
    """`squads` with the `VALUES`, `sold`, `bought`, `last_share` and `start_if_fit`."""
    side = squads["side"].to_numpy()
    squads = squads.assign(
        **{name: sides[name].to_numpy()[side] for name in ("league", "season", "date")}
    )
    at_club, this_season = (_Earlier(squads, ["id", "club", *more]) for more in ([], ["season"]))
    started, share = squads["started"].to_numpy(), squads["minutes"].clip(0, 90).to_numpy() / 90
    ones = np.ones(len(squads))

    selected, gained, lost = (
        squads[name] for name in ("selected", "transfers_in", "transfers_out")
    )
    sold = (lost / ((selected - gained + lost).clip(lower=0) + 200)).clip(0, 1).fillna(0).to_numpy()
    bought = (gained / (selected + 200)).clip(0, 1).fillna(0).to_numpy()
    # Where fitness is not given, fantasy managers' selling stands in for it.
    fitness = squads["availability"].fillna(pd.Series(1 - np.minimum(5 * sold, 1))).to_numpy()
    could_play = np.where(share > 0, 1, fitness)
    share_if_fit = at_club.ratio(share, could_play, 0.97, prior=(0.4, 2))
    premium = _premium(squads)
    created = (squads["xg"].fillna(0) + squads["xa"].fillna(0)).to_numpy()
    is_measured = squads[["xg", "xa"]].notna().any(axis=1).to_numpy()
    per_match = _Earlier(squads, ["id"]).ratio(created, share * is_measured, 0.98, prior=(0.1, 4))
    owned = (selected / (selected.groupby(side).transform("sum") + 1)).fillna(0)
    squads = squads.assign(
        importance=share_if_fit * np.sqrt(premium),
        premium=premium,
        root_premium=np.sqrt(premium),
        share=at_club.ratio(share, ones, 0.9, prior=(0.3, 1)),
        chances=per_match * share_if_fit,
        ownership=np.log1p(100 * owned),
        sold=sold,
        bought=bought,
        last_share=this_season.sum(share, 0),
        is_keeper=(squads["position"] == "GK").to_numpy(),
    )

    last, is_new = squads["last_share"].to_numpy(), this_season.sum(ones, 0) == 0
    starts_if_fit = at_club.ratio(started, could_play, 0.75, prior=(0.3, 0.2))
    # A typed absence must change nothing but the player's own availability.
    is_told = (squads["availability"].notna() & ~squads["is_typed"]).to_numpy()
    trade = np.log((gained + 20) / (lost + 20)).fillna(0).to_numpy()
    is_tired = (sides.groupby("club")["date"].diff() < _SHORT_REST).to_numpy()[side]
    signs = [
        starts_if_fit,
        ones,
        this_season.sum(started, 0),
        this_season.ratio(started, ones, 0.6, prior=(0, 1e-9)),
        *squads[["share", "root_premium", "ownership", "is_keeper"]].to_numpy(float).T,
        *(last * by for by in (ones, squads["is_keeper"], is_tired, is_told, trade * ~is_told)),
        last * np.minimum(5 * sold, 1) * ~is_told,
        last > 0,
        *(is_new * by for by in (ones, share_if_fit, squads["ownership"])),
        *(share_if_fit * by for by in (ones, trade, np.sqrt(bought))),
        *(share_if_fit * np.sqrt(sold) * by for by in (is_told, ~is_told)),
        share_if_fit * np.sqrt(bought) * (1 - last) * ~is_told,
        starts_if_fit * (1 - last) * is_told,
        this_season.sum(squads["red_cards"].to_numpy(), 0) * ~is_told,
    ]
    return squads.assign(start_if_fit=_start_if_fit(np.column_stack(signs), squads))


def expected_starts(squads: pd.DataFrame, availability: np.ndarray) -> np.ndarray:
    """Each player's chance of starting, such that a side fields a keeper and ten others."""
    side = pd.factorize(squads["side"])[0]
    able = np.nan_to_num(availability, nan=1) ** _DOUBT_POWER * squads["is_candidate"].to_numpy()
    is_keeper = squads["is_keeper"].to_numpy()
    keepers = (np.bincount(side, is_keeper * able) > 0).astype(int)
    places = np.column_stack([TEAM_SIZE - keepers, keepers]).ravel()
    group = 2 * side + is_keeper
    log_odds = logit(squads["start_if_fit"].to_numpy().clip(0.005, 0.98))
    for _ in range(10):  # Newton's method, for a shift of the log odds in every group at once.
        chance = expit(log_odds)
        missing = places - np.bincount(group, able * chance, len(places))
        slope = np.bincount(group, able * chance * (1 - chance), len(places))
        log_odds += np.clip(missing / (slope + 1e-9), -1, 1)[group]
    return able * expit(log_odds)


def _premium(squads: pd.DataFrame) -> np.ndarray:
    """The log of a player's price over that of a squad's cheapest in his position.

    The cheapest is the league's mean over earlier days, so prices may be in any unit.
    """
    keys = ["league", "position", "date"]
    prices = squads[[*keys, "side", "price"]].fillna({"position": ""})
    prices["price"] = prices["price"].where(prices["price"] > 0)
    known = prices["price"].where(squads["is_candidate"])
    prices["cheapest"] = known.groupby([prices["side"], prices["position"]]).transform("min")
    recorded = prices["cheapest"].where(squads["is_recorded"] & squads["is_candidate"])
    days = recorded.groupby([prices[key] for key in keys]).agg(["sum", "count"])
    earlier = days.groupby(level=[0, 1]).cumsum().groupby(level=[0, 1]).shift()
    floor = prices.join((earlier["sum"] / earlier["count"]).rename("floor"), on=keys)["floor"]
    premium = np.log(prices["price"] / floor.fillna(prices["cheapest"]))
    return premium.clip(lower=0).fillna(0).to_numpy()


def _start_if_fit(signs: np.ndarray, squads: pd.DataFrame) -> np.ndarray:
    """A ridge regression of starting on `signs`, fitted on the fit players of earlier months.

    With nothing to learn from, it is the first sign.
    """
    is_fit = squads["availability"].fillna(1) == 1
    is_example = (is_fit & squads["is_recorded"] & squads["is_candidate"]).to_numpy()
    started = squads["started"].to_numpy()
    precision = _START_PRIOR_ROWS * np.eye(signs.shape[1])
    evidence = precision[0].copy()
    months = squads["date"].to_numpy("datetime64[M]")
    chances = np.empty(len(squads))
    for rows in np.split(np.arange(len(squads)), np.unique(months, return_index=True)[1][1:]):
        chances[rows] = (signs[rows] * np.linalg.solve(precision, evidence)).sum(axis=1)
        examples = rows[is_example[rows]]
        precision += signs[examples].T @ signs[examples]
        evidence += signs[examples].T @ started[examples]
    return chances
