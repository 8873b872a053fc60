"""The frames that a `Stack` is given, as a checked match table."""

import logging
from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.matches.hindsight import TEAM_NEWS_PREFIX
from pitchcast.pipeline.matches.schema import FLAGS, GOALS, KEYS, is_played
from pitchcast.pipeline.matches.summary import describe_note
from pitchcast.pipeline.sources import read_matches
from pitchcast.pipeline.sources.selection import choose_leagues
from pitchcast.pipeline.stacking.members import Blueprint
from pitchcast.pipeline.stacking.typed_fixtures import FixtureReader

logger = logging.getLogger(__name__)

_MATCH = ["date", "home_team", "away_team"]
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
    reader: FixtureReader,
    aliases: Mapping[str, str] | None,
) -> pd.DataFrame:
    """The table with more rows. A match that it has keeps any value that `newer` lacks."""
    added = _read(newer, blueprint, aliases, reader.only_league)
    if added.empty:
        return table
    if len(table) and "season" not in {str(name).casefold() for name in newer}:
        # A few rounds say little of the league's calendar, and the table says all.
        days = added["date"].to_numpy()
        added["season"] = reader.seasons(added["league"].tolist(), days, None)
    earlier = table["date"] < added["date"].min()
    overlap = added.set_index(_MATCH)
    if not earlier.all():
        overlap = overlap.combine_first(table[~earlier].set_index(_MATCH))
    joined = pd.concat([table[earlier], overlap.reset_index()], ignore_index=True)
    flags = joined.columns.intersection(FLAGS)
    joined[flags] = joined[flags].eq(True)
    # A listed fixture that lies before a result has been moved, or played on another day.
    stale = ~is_played(joined) & (joined["date"] < joined.loc[is_played(joined), "date"].max())
    return joined[~stale].sort_values(_MATCH[:2], kind="stable", ignore_index=True)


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
