"""How the ledger's forecasts have fared against results and closing odds."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pitchcast.models.market import implied_probabilities
from pitchcast.models.outcomes import PROBABILITIES, likeliest
from pitchcast.models.scores import match_scores
from pitchcast.pipeline.matches.clubs import canonical_club, name_key
from pitchcast.pipeline.matches.schema import CLOSING_ODDS, GOALS, KEYS, ODDS, is_played

_CLUBS = ["home_team", "away_team"]
_PAIRING = ["league", "season", *_CLUBS]


@dataclass(frozen=True)
class TrackRecord:
    """What a run added to the ledger, and the score of all that it holds."""

    entries: int
    added: int | None
    """None if the run had nothing to record, or could not."""
    scored: pd.DataFrame
    """From `score_entries`."""
    failure: str = ""
    """Why the ledger could not be read or written, if so."""


def score_entries(
    entries: pd.DataFrame, matches: pd.DataFrame, aliases: Mapping[str, str]
) -> pd.DataFrame:
    """Each config's last entry before each played match's day, oldest entry first.

    To the entry's columns it adds the goals, `accuracy`, `rps`, `log_loss`, `market_gap` (RPS minus
    that of the closing odds) and those of `closing_line_value`.
    """
    if entries.empty:
        return entries
    results = matches[is_played(matches)].reindex(columns=[*KEYS, *GOALS, *CLOSING_ODDS])
    entries = _respelled(entries, set(matches[_CLUBS].to_numpy().flat), aliases)
    pairs = entries.reset_index(names="entry").merge(results, on=_PAIRING, suffixes=("_listed", ""))
    pairs = pairs[pairs["made_at"].dt.tz_localize(None) < pairs["date"]]
    # Where a pairing recurs in a season, an entry belongs to the match nearest its listed date.
    pairs = pairs.assign(closeness=-(pairs["date"] - pairs["date_listed"]).abs())
    pairs = pairs.sort_values("closeness").drop_duplicates("entry", keep="last")
    pairs = pairs.sort_values(["made_at", "closeness", "entry"])
    last = pairs.drop_duplicates(["config_hash", *KEYS], keep="last").reset_index(drop=True)
    truth = ((last["home_goals"] - last["away_goals"]).clip(-1, 1) + 1).to_numpy()
    ours, market = last[PROBABILITIES].to_numpy(), implied_probabilities(last[CLOSING_ODDS])
    scores = match_scores(ours, likeliest(ours), truth)
    gap = scores["rps"] - match_scores(market, likeliest(market), truth)["rps"]
    value = closing_line_value(ours, last[ODDS].to_numpy(), market)
    return last.assign(**scores, market_gap=gap, **value)


def closing_line_value(
    forecast: np.ndarray, odds: np.ndarray, closing: np.ndarray
) -> dict[str, np.ndarray]:
    """What the recorded odds were worth at the closing probabilities. Inputs are matches by 3.

    An outcome's value is odds * closing probability - 1. `closing_line_value` is that of the
    outcome with the highest odds * forecast, and `any_outcome_value` the mean of all three, which
    is what a choice with no skill would get. Both are NaN where either set of odds is missing.
    """
    values = odds * closing - 1
    preferred = np.nan_to_num(odds * forecast).argmax(axis=1)
    return {
        "closing_line_value": values[np.arange(len(values)), preferred],
        "any_outcome_value": values.mean(axis=1),
    }


def _respelled(entries: pd.DataFrame, clubs: set[str], aliases: Mapping[str, str]) -> pd.DataFrame:
    """The entries with today's spellings, since an alias may be newer than an entry."""
    by_key = {name_key(club): club for club in sorted(clubs)}
    spellings = {
        name: name if name in clubs else by_key.get(name_key(canonical_club(name, aliases)), name)
        for name in set(entries[_CLUBS].to_numpy().flat)
    }
    return entries.assign(**{column: entries[column].map(spellings) for column in _CLUBS})
