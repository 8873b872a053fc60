"""What each match says about supremacy and pace: its result, its chances and its odds."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from math import isnan
from typing import Literal, Self

import numpy as np
import pandas as pd

from pitchcast.models.dynamic.axis import Kind
from pitchcast.models.dynamic.match_days import pairs_of
from pitchcast.models.dynamic.prices import USUAL_PACE, implied_supremacy_and_pace
from pitchcast.models.dynamic.tuning import Constants, Level, PaceWeights, Weights
from pitchcast.models.outcomes import league_points
from pitchcast.models.paired.history import checked_goals

Signal = Literal["goals", "shots", "xg", "odds"]

_NORM_HALF_LIFE_MATCHES = 150
"""Counts are divided by their league's recent mean, since providers change what they count."""

_MOST_NORMS = 6
"""Beyond this, a count is likelier to be a slip in the file than a performance."""


class Source(IntEnum):
    RESULT = 0
    CHANCES = 1
    ODDS = 2


@dataclass(frozen=True, eq=False)
class Evidence:
    """Independent readings of one axis, indexed by match and `Source`. A missing one is NaN."""

    values: np.ndarray
    noise: np.ndarray
    """Variances."""
    loadings: np.ndarray
    """How much of each `Kind` of trait a reading holds."""

    @classmethod
    def of(cls, values: list[np.ndarray], deviations: list[np.ndarray | float]) -> Self:
        """Readings that each hold the truth, and the bias of their own source."""
        table = np.column_stack(values)
        loadings = np.tile(np.eye(len(Source), len(Kind)), (len(table), 1, 1))
        loadings[:, :, Kind.TRUE] = 1
        _, *spreads = np.broadcast_arrays(values[0], *deviations)
        noise = np.column_stack(spreads) ** 2
        return cls(np.where(np.isinf(noise), np.nan, table), noise, loadings)


@dataclass(frozen=True, eq=False)
class Measurements:
    """The signals that are followed, as NaN where not known. Pairs are home and away."""

    goals: np.ndarray
    xg: np.ndarray
    chances: np.ndarray
    """The counts that `Weights.chances` lists, over their norms: shape (5, matches, 2)."""
    usual_goals: np.ndarray
    """The league's recent mean of one side's goals."""
    red_cards: np.ndarray
    points: np.ndarray
    """League points, which the table needs even if goals are not followed."""
    implied: np.ndarray
    """The supremacy and pace of the odds."""
    has_closing_odds: np.ndarray
    has_totals_odds: np.ndarray

    @classmethod
    def of(cls, matches: pd.DataFrame, signals: Collection[Signal], norms: "Norms") -> Self:
        """Read `matches`, which are in order of date, and add them to `norms`."""

        def read(signal: Signal, *names: str) -> np.ndarray:
            if signal not in signals or not all(name in matches for name in names):
                return np.full((len(matches), len(names)), np.nan)
            values = np.column_stack(
                [matches[name].to_numpy(float, na_value=np.nan) for name in names]
            )
            return np.where(np.isnan(values).any(axis=1, keepdims=True), np.nan, values)

        def pair(signal: Signal, name: str) -> np.ndarray:
            return read(signal, f"home_{name}", f"away_{name}")

        def prices(*names: str) -> tuple[np.ndarray, np.ndarray]:
            closing = read("odds", *(f"closing_{name}" for name in names))
            earlier = read("odds", *(f"odds_{name}" for name in names))
            return np.where(np.isnan(closing), earlier, closing), ~np.isnan(closing[:, 0])

        scores = checked_goals(matches, pairs_of(matches).T).T
        goals, xg = pair("goals", "goals"), pair("xg", "xg")
        on_target = pair("shots", "shots_on_target")
        off_target = np.maximum(pair("shots", "shots") - on_target, 0)
        counts = np.array(
            [goals, on_target, off_target, pair("shots", "corners"), xg, pair("xg", "nsxg")]
        )
        leagues = matches.reindex(columns=["league"])["league"].astype("string").fillna("")
        usual = norms.after(counts.mean(axis=2).T, leagues).T
        chances = counts[1:] / np.where(usual > 0, usual, np.nan)[1:, :, None]
        odds, has_closing_odds = prices("home", "draw", "away")
        totals_odds, _ = prices("over_2_5", "under_2_5")
        return cls(
            goals=goals,
            xg=xg,
            chances=np.minimum(chances, _MOST_NORMS),
            usual_goals=usual[0],
            red_cards=np.nan_to_num(pair("shots", "red_cards")),
            points=league_points(_lead(scores)[:, None] * [1, -1]),
            implied=implied_supremacy_and_pace(odds, totals_odds),
            has_closing_odds=has_closing_odds,
            has_totals_odds=~np.isnan(totals_odds[:, 0]),
        )

    @property
    def has_shots(self) -> np.ndarray:
        return ~np.isnan(self.chances[:3, :, 0]).all(axis=0)

    @property
    def has_xg(self) -> np.ndarray:
        return ~np.isnan(self.xg[:, 0])

    @property
    def has_odds(self) -> np.ndarray:
        return ~np.isnan(self.implied[:, 0])

    def supremacy(self, weights: Weights) -> Evidence:
        margin, red_cards = _lead(self.goals), _lead(self.red_cards)
        by_goals = np.sign(margin) * (weights.goal * np.abs(margin) ** weights.power + weights.win)
        by_xg = _lead(self.xg) * (weights.goal + weights.win / 2)
        result = _blend([by_goals, by_xg], [1 - weights.xg_share, weights.xg_share])
        chances = _blend(_lead(self.chances), weights.chances) * sum(weights.chances)
        has_chances = ~np.isnan(chances)
        priced, priced_pace = self.implied.T
        evidence = Evidence.of(
            [
                result + weights.red_card_result * red_cards,
                chances + weights.red_card_chances * red_cards,
                priced * weights.odds * np.exp(weights.odds_pace * (priced_pace - USUAL_PACE)),
            ],
            [
                np.where(has_chances, weights.finishing_noise, weights.result_noise),
                weights.chances_noise,
                np.where(self.has_closing_odds, weights.closing_noise, weights.odds_noise),
            ],
        )
        # Goals come from chances, so only what the chances do not explain is fresh evidence.
        for readings in (evidence.values, evidence.loadings):
            explained = weights.overlap * readings[has_chances, Source.CHANCES]
            readings[has_chances, Source.RESULT] -= explained
        return evidence

    def pace(self, weights: PaceWeights) -> Evidence:
        """The result and the chances still hold the extra goals that come of a mismatch."""
        goals = _blend([self.goals, self.xg], [1 - weights.xg_share, weights.xg_share])
        # The log is linearised at the league's norm, as a goalless match has none.
        norms = np.fmax(self.usual_goals, 1)
        chances = _blend(self.chances[:3].mean(axis=2) - 1, weights.chances) * sum(weights.chances)
        return Evidence.of(
            [
                np.log(norms) + goals.mean(axis=1) / norms - 1,
                USUAL_PACE + chances,
                self.implied[:, 1],
            ],
            [
                weights.result_noise,
                weights.chances_noise,
                np.where(self.has_totals_odds, weights.totals_noise, weights.draw_noise),
            ],
        )


class Readings:
    """The evidence of some matches, under one level's constants."""

    def __init__(self, measured: Measurements, constants: Constants, level: Level) -> None:
        self.supremacy = measured.supremacy(level.weights)
        self.pace = measured.pace(constants.pace.weights)
        self.points = measured.points
        self.goals: list[float] = measured.goals.mean(axis=1).tolist()
        """The mean of the two sides' goals."""
        self._in_ties = dict.fromkeys(constants.cups, self.supremacy)
        for kind, cups in constants.cups.items():
            if own := cups.result:
                weights = replace(level.weights, goal=own.goal, win=own.win, power=own.power)
                self._in_ties[kind] = measured.supremacy(weights)

    def of_tie(self, row: int, kind: str) -> Iterator[tuple[float, float, list[float]]]:
        """The value, variance and loadings of each reading of one cup tie's supremacy."""
        evidence = self._in_ties[kind]
        for source, value in enumerate(evidence.values[row].tolist()):
            if not isnan(value):
                yield (
                    value,
                    evidence.noise.item(row, source),
                    evidence.loadings[row, source].tolist(),
                )


def _lead(pairs: np.ndarray) -> np.ndarray:
    return pairs[..., 0] - pairs[..., 1]


def _blend(readings: np.ndarray | list[np.ndarray], weights: Collection[float]) -> np.ndarray:
    """The weighted mean of those readings that are known."""
    known = np.tensordot(list(weights), ~np.isnan(readings), 1)
    return np.tensordot(list(weights), np.nan_to_num(readings), 1) / np.where(known, known, np.nan)


class Norms:
    """Each league's recent means of some counts, kept as sums so that more matches can follow."""

    def __init__(self) -> None:
        self._sums: dict[str, np.ndarray] = {}

    def after(self, counts: np.ndarray, leagues: pd.Series) -> np.ndarray:
        """Add rows of `counts`, and return the means up to and including each row."""
        # Beside each count is a 1, whose fading sum is the weight to divide by.
        terms = np.hstack([counts, counts * 0 + 1])
        for league, rows in leagues.groupby(leagues.array).indices.items():
            start = self._sums.get(str(league), np.zeros(terms.shape[1]))
            series = pd.DataFrame(np.vstack([start, terms[rows]]))
            sums = series.ewm(halflife=_NORM_HALF_LIFE_MATCHES, adjust=False, ignore_na=True).mean()
            terms[rows] = sums.to_numpy()[1:]
            self._sums[str(league)] = terms[rows[-1]].copy()
        totals, weights = np.hsplit(terms, 2)
        return totals / np.where(weights > 0, weights, np.nan)
