"""The frames that a `Stack` is given, as a checked match table."""

import logging
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from pitchcast.pipeline.config.sources import MatchesSettings
from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.matches.clubs import clubs_in, name_key
from pitchcast.pipeline.matches.findings import Findings
from pitchcast.pipeline.matches.hindsight import TEAM_NEWS_PREFIX
from pitchcast.pipeline.matches.schema import FLAGS, GOALS, KEYS, is_played
from pitchcast.pipeline.matches.seasons import assign_seasons
from pitchcast.pipeline.matches.summary import describe_note
from pitchcast.pipeline.sources import read_matches
from pitchcast.pipeline.sources.files import file_documents
from pitchcast.pipeline.sources.reader import read_sheets
from pitchcast.pipeline.sources.selection import choose_leagues
from pitchcast.pipeline.stacking.members import Blueprint

logger = logging.getLogger(__name__)

_MATCH = ["date", "home_team", "away_team"]
_ASSUMED = ("league", "season", "neutral")
"""The columns that reading fills in for a frame without them."""
_EMPTY = dict.fromkeys(KEYS, "str") | {"date": "datetime64[us]", "neutral": "bool"}


def checked_matches(
    matches: pd.DataFrame, blueprint: Blueprint, aliases: Mapping[str, str] | None
) -> tuple[pd.DataFrame, Blueprint]:
    """The match table, and the blueprint with its league spelt as the table has it."""
    rules = blueprint.rules
    table = _read(matches, blueprint, aliases, rules.league)
    if rules.league and len(table):
        (league,) = choose_leagues([rules.league], table["league"].unique().tolist())
        blueprint = replace(blueprint, rules=replace(rules, league=league))
    return table, blueprint


def with_newer(
    table: pd.DataFrame,
    newer: pd.DataFrame,
    blueprint: Blueprint,
    league: str | None,
    aliases: Mapping[str, str] | None,
) -> pd.DataFrame:
    """The table with more rows. A match that it has keeps any value that `newer` lacks.

    `league` is that of rows which name none.
    """
    added = _read(newer, blueprint, aliases, league)
    if added.empty or table.empty:
        return table if added.empty else added
    stated = _stated(newer)
    if not league and "league" not in stated:
        raise InputError(
            f"The stack has several leagues ({', '.join(sorted(set(table['league']))[:5])}), so "
            "newer matches need a `league` column."
        )
    spellings = {name_key(club): club for club in clubs_in(table)}
    for side in _MATCH[1:]:
        added[side] = [spellings.get(name_key(club), club) for club in added[side]]
    if "season" not in stated:
        added["season"] = _seasons_after(table, added)
    earlier = table["date"] < added["date"].min()
    overlap = added.set_index(_MATCH)
    if not earlier.all():
        # What was only assumed must not overrule what an earlier frame said.
        assumed = [name for name in _ASSUMED if name not in stated]
        known = table[~earlier].set_index(_MATCH)
        overlap = overlap.drop(columns=assumed).combine_first(known).combine_first(overlap)
    joined = pd.concat([table[earlier], overlap.reset_index()], ignore_index=True)
    flags = joined.columns.intersection(FLAGS)
    joined[flags] = joined[flags].eq(True)
    # A listed fixture that lies before a result has been moved, or played on another day.
    stale = ~is_played(joined) & (joined["date"] < joined.loc[is_played(joined), "date"].max())
    return joined[~stale].sort_values(_MATCH[:2], kind="stable", ignore_index=True)


def _stated(matches: pd.DataFrame) -> set[str]:
    """Those of `_ASSUMED` that the frame itself gives, under any name."""
    (document,) = file_documents([matches])
    sheets = read_sheets(document, MatchesSettings(), Findings())
    given = ((name, sheet.columns.get(name, ())) for sheet in sheets for name in _ASSUMED)
    return {name for name, values in given if any(value != "" for value in values)}


def _seasons_after(table: pd.DataFrame, added: pd.DataFrame) -> np.ndarray:
    """A few rounds say little of a league's calendar, so read them with its earlier matches."""
    seen = table[table["league"].isin(added["league"])]
    undecided = added["season"].mask(added["league"].isin(seen["league"]), "")
    rows = pd.concat([seen[KEYS], added[KEYS].assign(season=undecided)], ignore_index=True)
    # Without goals, the seasons that the table has are not checked again.
    return assign_seasons(rows.assign(source=0, home_goals=np.nan), Findings())[len(seen) :]


def _read(
    matches: pd.DataFrame,
    blueprint: Blueprint,
    aliases: Mapping[str, str] | None,
    league: str | None,
) -> pd.DataFrame:
    if not isinstance(matches, pd.DataFrame):
        raise InputError(
            f"Expected a DataFrame of matches, but got {type(matches).__name__}. To read files, "
            "write: matches, notes = read_matches(path)"
        )
    if matches.empty:
        kinds = _EMPTY | dict.fromkeys(GOALS, "float")
        return pd.DataFrame(columns=list(kinds)).astype(kinds)
    news = [name for name in map(str, matches) if name.startswith(TEAM_NEWS_PREFIX)]
    keep = [*blueprint.rules.features.known_before, *news]
    table, notes = read_matches(matches, league=league, aliases=aliases, keep=keep)
    for note in notes:
        if note.action in {"warning", "dropped", "blanked"}:
            logger.warning("%s", describe_note(note))
    return table
