"""A Bayesian model of club strengths that drift."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, Self

import numpy as np
import pandas as pd

from pitchcast.models.dynamic.country import Country
from pitchcast.models.dynamic.evidence import read_evidence
from pitchcast.models.dynamic.prices import goal_rates
from pitchcast.models.dynamic.tuning import AXES, NOISE, RHO
from pitchcast.models.forecaster import PROBABILITIES, Forecaster
from pitchcast.models.goals.grid import ScoreGrid

Signal = Literal["goals", "shots", "xg", "odds"]


def _days(table: pd.DataFrame) -> Iterator[tuple[int, str | None, str | None, np.ndarray]]:
    keys = table.reindex(columns=["league", "season"]).astype(object)
    keys = keys.where(keys.notna(), None)
    days = table["date"].to_numpy("datetime64[D]").astype(int).tolist()
    groups: dict[tuple[int, str | None, str | None], list[int]] = {}
    for row, key in enumerate(zip(days, keys["league"], keys["season"], strict=True)):
        groups.setdefault(key, []).append(row)
    for key in sorted(groups, key=lambda key: (key[0], key[1] or "")):
        yield *key, np.array(groups[key])


class DynamicStrength(Forecaster):
    """Attack and defence that drift, followed by a Kalman filter."""

    def __init__(self, *, signals: Sequence[Signal] = ("goals", "shots", "xg", "odds")) -> None:
        self.signals = signals

    def fit(self, matches: pd.DataFrame) -> Self:
        for _ in self._learn(matches):
            pass
        return self

    def forecast(self, fixtures: pd.DataFrame) -> pd.DataFrame:
        return self._forecast(fixtures, iter(()))

    def walk_forward(self, matches: pd.DataFrame, fixtures: pd.DataFrame) -> pd.DataFrame:
        return self._forecast(fixtures, self._learn(matches))

    def _learn(self, matches: pd.DataFrame) -> Iterator[int]:
        """Yield each match day just before learning from it."""
        self.country_ = country = Country(AXES)
        values = read_evidence(matches, self.signals)
        pairs = matches[["home_team", "away_team"]].to_numpy(object)
        for day, league, season, rows in _days(matches):
            yield day
            clubs = pairs[rows].ravel()
            division = country.division_on(day, league or "", season, clubs)
            slots = division.slots_of(pairs[rows])
            beliefs = []
            for axis, belief, seen, noise in zip(
                AXES, division.beliefs, values[:, rows], NOISE, strict=True
            ):
                match, source = np.nonzero(~np.isnan(seen))
                if len(match):
                    design = axis.design(
                        len(division.slots), slots[match], np.ones((len(match), 3))
                    )
                    belief = belief.updated(
                        design, seen[match, source] - axis.usual, np.array(noise)[source] ** 2
                    )
                beliefs.append(belief)
            country.record(replace(division, beliefs=tuple(beliefs)), clubs)

    def _forecast(self, fixtures: pd.DataFrame, learning: Iterator[int]) -> pd.DataFrame:
        pairs = fixtures[["home_team", "away_team"]].to_numpy(object)
        parts = np.empty((2, len(fixtures), 3))
        unlearned = next(learning, np.inf)
        for day, league, season, rows in _days(fixtures):
            while unlearned < day:
                unlearned = next(learning, np.inf)
            clubs = pairs[rows].ravel()
            division = self.country_.division_on(
                day, league or self.country_.league_of(clubs), season, clubs
            )
            slots = division.slots_of(pairs[rows])
            for axis, belief, part in zip(AXES, division.beliefs, parts, strict=True):
                part[rows, 0] = axis.usual + belief.mean[0]
                part[rows, 1:] = axis.strengths(belief)[slots]
        supremacy, pace = parts[0] @ [1, 1, -1], parts[1].sum(axis=1)
        rates = goal_rates(supremacy, pace)
        table = pd.DataFrame(
            ScoreGrid.poisson(*rates, RHO).outcomes(), fixtures.index, PROBABILITIES
        )
        for index, side in enumerate(("home", "away")):
            strength, openness = parts[:, :, 1 + index]
            table[f"{side}_expected_goals"] = rates[index]
            table[f"{side}_attack"] = strength / 2 + openness
            table[f"{side}_defence"] = strength / 2 - openness
        return table.assign(home_advantage=parts[0, :, 0])
