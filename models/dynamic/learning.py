"""One pass of the filter through the matches."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from pitchcast.models.dynamic.axis import Axis, Kind
from pitchcast.models.dynamic.belief import Belief
from pitchcast.models.dynamic.country import Country, Division
from pitchcast.models.dynamic.evidence import Evidence, Measurements, Source
from pitchcast.models.dynamic.tuning import Weights
from pitchcast.models.outcomes import league_points


class MatchDay(NamedTuple):
    """The matches or fixtures of one league on one day."""

    day: int
    league: str | None
    season: str | None
    rows: np.ndarray
    pairs: np.ndarray


def day_numbers(table: pd.DataFrame) -> np.ndarray:
    return table["date"].to_numpy("datetime64[D]").astype(int)


def pairs_of(table: pd.DataFrame) -> np.ndarray:
    return np.column_stack([table[side].to_numpy(object) for side in ("home_team", "away_team")])


def match_days(table: pd.DataFrame) -> list[MatchDay]:
    """In order of date."""
    keys = zip(
        day_numbers(table).tolist(), _labels(table, "league"), _labels(table, "season"), strict=True
    )
    groups: dict[tuple[int, str | None, str | None], list[int]] = {}
    for row, key in enumerate(keys):
        groups.setdefault(key, []).append(row)
    pairs = pairs_of(table)
    days = [MatchDay(*key, np.array(rows), pairs[rows]) for key, rows in groups.items()]
    return sorted(days, key=lambda day: (day.day, day.league or ""))


def _labels(table: pd.DataFrame, column: str) -> list[str | None]:
    if column not in table:
        return [None] * len(table)
    return table[column].astype("string").to_numpy(object, na_value=None).tolist()


def learn(
    country: Country, matches: pd.DataFrame, measured: Measurements, weights: Weights
) -> Iterator[int]:
    """Teach `country` the matches, yielding each day's number just before learning from it."""
    supremacy, pace = measured.supremacy(weights), measured.pace()
    margins = matches["home_goals"].to_numpy(float) - matches["away_goals"].to_numpy(float)
    points = league_points(margins[:, None] * [1, -1])
    for day, league, season, rows, pairs in match_days(matches):
        yield day
        division = country.division_on(day, league or country.league_of(pairs.flat), season, pairs)
        slots = division.slots_of(pairs)
        beliefs = _after_matches(country.axes, division, slots, rows, supremacy, pace)
        table = division.table.after(slots, points[rows], division.risen if division.number else 3)
        country.record(replace(division, beliefs=beliefs, table=table), pairs)


def _after_matches(
    axes: tuple[Axis, ...],
    division: Division,
    slots: np.ndarray,
    rows: np.ndarray,
    supremacy: Evidence,
    pace: Evidence,
) -> tuple[Belief, Belief]:
    (supremacy_axis, pace_axis), (strengths, paces) = axes, division.beliefs
    stakes = division.table.stakes(slots)[:, None]
    strengths = _updated(supremacy_axis, strengths, slots, supremacy, rows, stakes)
    # Unequal sides score more between them than their pace alone would bring.
    gaps = supremacy_axis.club_totals(strengths, away_sign=-1)[slots] @ [1, -1]
    mismatch = np.log(np.cosh((gaps + supremacy_axis.level(strengths)) / 2))
    extra_goals = mismatch[:, None] * (np.arange(len(Source)) != Source.ODDS)
    return strengths, _updated(pace_axis, paces, slots, pace, rows, extra_goals)


def _updated(
    axis: Axis,
    belief: Belief,
    slots: np.ndarray,
    evidence: Evidence,
    rows: np.ndarray,
    known: np.ndarray,
) -> Belief:
    """`belief` after the readings of `rows`, of whose truth a part is already `known`."""
    loadings = evidence.loadings[rows]
    values = evidence.values[rows] - (axis.usual + known) * loadings[:, :, Kind.TRUE]
    is_read = ~np.isnan(values)
    match, source = is_read.nonzero()
    if not len(match):
        return belief
    loadings, values, noise = loadings[is_read], values[is_read], evidence.noise[rows][is_read]
    design = axis.design(belief, slots[match], loadings)
    belief = belief.updated(design, values, noise)
    # Odds pin a club down so tightly that Bayes's rule leaves the match itself almost no say. But
    # they were set before it, and the next odds will have taken it in: move there now.
    is_news = is_read[match, Source.ODDS] & (source != Source.ODDS)
    if not is_news.any():
        return belief
    return axis.reacted(belief, is_news * (values - design @ belief.mean) / noise @ design)
