"""The forecast of a single fixture, and the lines that a user asks about."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from pitchcast.pipeline.errors import InputError

_MOST_GOALS = 20


@dataclass(frozen=True)
class MatchForecast:
    prices: pd.Series
    """Its row of `forecast.csv`."""
    members: pd.DataFrame
    """Each member's probabilities."""
    neutral: bool
    notes: list[str]
    """The data that it rests on, and anything that a reader must be told."""
    scores: np.ndarray
    """The probability of every score, by home and then away goals."""


@dataclass(frozen=True)
class Lines:
    """Totals, the home side's handicaps, and correct scores."""

    totals: Sequence[float] = ()
    handicaps: Sequence[float] = ()
    scores: Sequence[tuple[int, int]] = ()

    @classmethod
    def typed(
        cls, totals: Sequence[float], handicaps: Sequence[float], scores: Sequence[str]
    ) -> Self:
        """The lines of `predict`'s options, checked."""
        for option, lines, least in (
            ("--total", totals, 0),
            ("--handicap", handicaps, -_MOST_GOALS),
        ):
            for line in lines:
                if not least <= line <= _MOST_GOALS or line % 0.25:
                    raise InputError(
                        f"{option}: found {line:g}, but expected a multiple of 0.25 from {least} "
                        f"to {_MOST_GOALS}."
                    )
        return cls(totals, handicaps, list(map(_score, scores)))

    def priced(self, forecast: MatchForecast) -> pd.DataFrame:
        """`market`, `selection`, `line`, `p_win`, `p_push`, `p_lose` and `fair_odds`.

        A quarter line is two half stakes, so its three figures are shares of the stake.
        """
        if not (self.totals or self.handicaps or self.scores):
            return pd.DataFrame()
        # Imported late, because an answer from the cache needs no model.
        from pitchcast.models.goals.grid import ScoreGrid

        grid = ScoreGrid(forecast.scores[None])
        rows: list[tuple[object, ...]] = []
        for line in self.totals:
            (over,) = grid.asian_total(line)
            rows += [("total", "over", line, *over), ("total", "under", line, *over[::-1])]
        for line in self.handicaps:
            (home,) = grid.asian_handicap(line)
            rows += [("handicap", "home", line, *home), ("handicap", "away", 0 - line, *home[::-1])]
        for home_goals, away_goals in self.scores:
            (chance,) = grid.exact(home_goals, away_goals)
            rows.append(("score", f"{home_goals}-{away_goals}", np.nan, chance, 0.0, 1 - chance))
        columns = ["market", "selection", "line", "p_win", "p_push", "p_lose"]
        table = pd.DataFrame(rows, columns=columns)
        return table.assign(fair_odds=1 + table["p_lose"] / table["p_win"].where(lambda p: p > 0))


def _score(text: str) -> tuple[int, int]:
    goals = re.fullmatch(r"\s*(\d{1,2})\s*[-:\u2013]\s*(\d{1,2})\s*", text)
    if not goals or max(map(int, goals.groups())) > _MOST_GOALS:
        raise InputError(
            f"--score: found '{text}', but expected home and away goals, such as 2-1, with at "
            f"most {_MOST_GOALS} a side."
        )
    return int(goals[1]), int(goals[2])
