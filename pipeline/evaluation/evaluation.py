"""A backtest's scores, beside those of the market and of other people's forecasts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from pitchcast.models.market import implied_probabilities
from pitchcast.models.outcomes import OUTCOMES, PROBABILITIES
from pitchcast.models.scores import ranked_probability_score
from pitchcast.pipeline.evaluation.backtest import Backtest
from pitchcast.pipeline.evaluation.importance import Importance
from pitchcast.pipeline.evaluation.intervals import Estimate
from pitchcast.pipeline.evaluation.scoreboard import Scoreboard
from pitchcast.pipeline.matches.schema import CLOSING_ODDS, ODDS


@dataclass(frozen=True)
class Evaluation:
    predictions: pd.DataFrame
    """`predictions.csv`: the stack's, and the yardsticks'."""
    board: Scoreboard
    """Its `season` is the one that folds go by, and `distance` the RPS against closing odds."""
    contributions: dict[str, Estimate]
    """For each member, how much the ensemble's RPS rises without it."""
    bets: pd.DataFrame
    importance: Importance | None

    @classmethod
    def of(
        cls,
        backtest: Backtest,
        yardsticks: Sequence[pd.DataFrame],
        matches: pd.DataFrame,
        periods: pd.Series,
        *,
        random: frozenset[str],
        betting_edge: float,
        importance: Importance | None,
    ) -> Self:
        predictions = pd.concat([backtest.predictions, *yardsticks])
        closing = implied_probabilities(
            matches.reindex(periods.index, columns=CLOSING_ODDS), "power"
        )
        own_closing = closing[periods.index.get_indexer(predictions.index)]
        scored = predictions.assign(
            season=periods[predictions.index].array,
            distance=ranked_probability_score(predictions[PROBABILITIES].to_numpy(), own_closing),
        )
        board = Scoreboard.of(scored, random)
        bets = flat_stake_bets(board.forecasts_of("ensemble"), matches, betting_edge)
        return cls(predictions, board, _contributions(backtest, random), bets, importance)


def _contributions(backtest: Backtest, random: frozenset[str]) -> dict[str, Estimate]:
    if backtest.ablations.empty:
        return {}
    whole = backtest.predictions[backtest.predictions["model"] == "ensemble"]
    board = Scoreboard.of(pd.concat([whole, backtest.ablations]), random)
    return {member: board.paired("rps", member, "ensemble") for member in board.models[1:]}


def flat_stake_bets(forecasts: pd.DataFrame, matches: pd.DataFrame, edge: float) -> pd.DataFrame:
    """One unit on the first seed's best-valued outcome of each match, if it clears `edge`."""
    forecasts = forecasts[forecasts["seed"] == forecasts["seed"].min()]
    prices = matches.reindex(index=forecasts.index, columns=ODDS).to_numpy(float)
    value = np.nan_to_num(forecasts[PROBABILITIES].to_numpy() * prices - 1, nan=-1)
    pick = value.argmax(axis=1)
    price = prices[np.arange(len(pick)), pick]
    won = np.array(list(OUTCOMES.values()))[pick] == forecasts["actual"].to_numpy()
    bets = forecasts[["season"]].assign(price=price, profit=price * won - 1)
    return bets[value.max(axis=1) > edge]
