"""The line-ups that a club's rating already reflects.

A Kalman filter is linear in what it reads. So taking each past line-up's worth out of its match,
following the full-strength clubs, and adding the next line-up's worth back, comes to the same as
adding `worth now - worth as filtered` to the plain forecast. This module does that filtering.
"""

import numpy as np
import pandas as pd

MOST_MISSED = 2
"""Once more of a club's matches than this lack a line-up, its earlier line-ups are forgotten."""

# A club's rating is a lasting part and its form, in the proportions of the dynamic model.
_LASTING_VARIANCE, _FORM_VARIANCE = 0.09, 0.027
_NEW_FORM_VARIANCE = 0.002
_DAILY_VARIANCE, _SUMMER_VARIANCE = 0.18**2 / 365, 0.07
_FORM_HALF_LIFE_DAYS = 60
_ODDS_VARIANCE = 0.12**2


def remembered(sides: pd.DataFrame, leads: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """For each `wanted` fixture, the home side's lead that earlier days' `leads` predict.

    `leads` has a row for each fixture, of NaN where the line-ups are not on record, and a column
    for each measure of worth. A fixture gets NaN if either club has no recent line-up in its
    league.
    """
    found = np.full(leads.shape, np.nan)
    leagues = sides["league"].to_numpy()[::2]
    for league in np.unique(leagues[wanted]):
        fixtures = np.flatnonzero(wanted & (leagues == league))
        both = sides.iloc[(2 * fixtures[:, None] + [0, 1]).ravel()]
        found[fixtures] = _filtered(both, leads[fixtures])
    return found


def _filtered(sides: pd.DataFrame, leads: np.ndarray) -> np.ndarray:
    clubs = pd.factorize(sides["club"])[0].reshape(-1, 2)
    numbers = sides["number"].to_numpy().reshape(-1, 2)
    days = sides["date"].to_numpy("datetime64[D]").astype(int)[::2]
    seasons = sides["season"].to_numpy()[::2]
    count = clubs.max() + 1
    is_form = np.repeat([False, True], count)
    prior = np.where(is_form, _NEW_FORM_VARIANCE, _LASTING_VARIANCE)
    mean, covariance = np.zeros((2 * count, leads.shape[1])), np.diag(prior)
    latest = np.full(count, -np.inf)
    found, last = np.empty(leads.shape), 0
    for rows in np.split(np.arange(len(days)), np.unique(days, return_index=True)[1][1:]):
        gap = days[rows[0]] - days[last]
        kept = np.where(is_form, 0.5 ** (gap / _FORM_HALF_LIFE_DAYS), 1)
        design = np.tile(np.eye(count)[clubs[rows, 0]] - np.eye(count)[clubs[rows, 1]], 2)
        is_stale = numbers[rows] - latest[clubs[rows]] - 1 > MOST_MISSED
        found[rows] = np.where(is_stale.any(axis=1)[:, None], np.nan, design * kept @ mean)
        is_read = ~np.isnan(leads[rows, 0])
        if not is_read.any():
            continue

        drift = _DAILY_VARIANCE * gap + _SUMMER_VARIANCE * (seasons[rows[0]] != seasons[last])
        steps = np.where(is_form, (1 - kept**2) * _FORM_VARIANCE, drift)
        restarts = np.tile(np.isin(np.arange(count), clubs[rows][is_stale & is_read[:, None]]), 2)
        kept[restarts], steps[restarts] = 0, prior[restarts]
        mean = mean * kept[:, None]
        covariance = covariance * np.outer(kept, kept) + np.diag(steps)

        design, read = design[is_read], rows[is_read]
        shared = design @ covariance
        gain = np.linalg.solve(shared @ design.T + _ODDS_VARIANCE * np.eye(len(read)), shared).T
        mean += gain @ (leads[read] - design @ mean)
        covariance -= gain @ shared
        latest[clubs[read]], last = numbers[read], read[0]
    return found
