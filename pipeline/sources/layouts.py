"""From a file's header to our columns."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum

from pitchcast.pipeline.matches.schema import (
    CLOSING_ODDS,
    CLOSING_TOTALS_ODDS,
    ODDS,
    SIDES,
    STATISTICS,
    TOTALS_ODDS,
)
from pitchcast.pipeline.sources.headers import column_key


class Layout(IntEnum):
    """Where files disagree on a statistic or a price, the first of these wins."""

    OURS = 0
    PREMIERLEAGUE = 1
    FOOTBALL_DATA = 2
    FIXTUREDOWNLOAD = 3
    EMBEDDED = 4


def _for_both_sides(name: str, words: str, short: str = "") -> dict[str, list[str]]:
    """`words` go before or after `home` and `away`; in `short`, `?` stands for `h` or `a`."""
    return {
        f"{side}_{name}": [
            *(key for word in words.split() for key in (side + word, word + side)),
            *short.replace("?", side[0]).split(),
        ]
        for side in SIDES
    }


# Our column, and the `column_key`s that mean it, best first.
_NAMES: dict[str, list[str]] = {
    "league": ["div", "league", "division", "competition"],
    "season": ["season"],
    "neutral": ["neutral"],
    "round": ["round"],
    "group": ["group"],
    "date": ["date", "matchdate", "dateutc", "utcdate", "datetime", "gamedate", "kickoff"],
    **_for_both_sides("team", "team teamname club name"),
    **_for_both_sides(
        "goals", "goals score teamscore goal teamgoals teamgoal teamgoalcount", "ft?g ?g ?goal"
    ),
    "score": ["score", "finalscore", "fulltime", "ft", "result"],
    **_for_both_sides("possession", "possession possessionpct possessionpercentage poss"),
    **_for_both_sides("shots_on_target", "shotsontarget shotsongoal sot", "?st"),
    **_for_both_sides("shots", "shots totalshots", "?s"),
    **_for_both_sides("touches", "touches"),
    **_for_both_sides("passes", "passes"),
    **_for_both_sides("tackles", "tackles"),
    **_for_both_sides("clearances", "clearances"),
    **_for_both_sides("corners", "corners", "?c"),
    **_for_both_sides("xg", "xg expectedgoals", "?xg"),
    **_for_both_sides("red_cards", "redcards reds", "?r"),
}
_NAMES["date"] += ["kickofftime", "day"]
_NAMES["home_team"] += ["home", "team1", "ht"]
_NAMES["away_team"] += ["away", "visitor", "team2", "at"]

KEPT = "kept:"
"""Marks a column that the user asked to keep, whose name could be any of our own."""
OUTSIDE_FORECAST = ["p_home", "p_draw", "p_away"]

# Market averages first. Maxima and exchange prices are left out: no one bookmaker offered them.
_BOOKMAKERS = "avg bbav b365 ps wh bw iw lb vc gb sb sj bs so sy bv bfd pp skb 1xb bmgm cl"
_TOTALS = [">25", "<25"]


def _quotes(
    columns: list[str], bookmakers: str, outcomes: Sequence[str]
) -> tuple[tuple[str, ...], list[list[str]]]:
    ours = [column_key(column) for column in columns]
    turned = [column_key("".join(column.split("_", 1)[::-1])) for column in columns]
    theirs = [[name + outcome for outcome in outcomes] for name in bookmakers.split()]
    return tuple(columns), [ours, turned, *theirs]


# Columns that only make sense together, and each set of keys that can fill them, best first.
_QUOTES = dict(
    [
        _quotes(ODDS, _BOOKMAKERS, "hda"),
        _quotes(TOTALS_ODDS, "avg bbav b365 p gb", _TOTALS),
        _quotes(CLOSING_ODDS, "avgc psc", "hda"),
        _quotes(CLOSING_TOTALS_ODDS, "avgc pc", _TOTALS),
        _quotes(OUTSIDE_FORECAST, "", ""),
    ]
)
_KNOWN_KEYS = frozenset(key for keys in _NAMES.values() for key in keys)
_SIDED = re.compile(r"(home|away)(?:[\W_]+|(?=(?-i:[A-Z])))(.+)", re.IGNORECASE)


@dataclass(frozen=True)
class Columns:
    """Where a file keeps each of our columns, by position."""

    layout: Layout
    named: dict[str, int]
    extra: dict[str, int]
    """Further `home_` and `away_` pairs."""
    quotes: dict[tuple[str, ...], list[list[int]]]
    """For each set of prices or probabilities, the sets of columns to try in turn."""
    country: int | None

    def missing(self) -> list[str]:
        needed = ["date", "home_team", "away_team"]
        if {"home_goals", "away_goals"} & self.named.keys():
            needed += ["home_goals", "away_goals"]
        return [name for name in needed if name not in self.named]

    def used(self) -> set[int]:
        quoted = (place for options in self.quotes.values() for one in options for place in one)
        return {*self.named.values(), *self.extra.values(), *quoted}


def is_known(key: str) -> bool:
    return key in _KNOWN_KEYS


def find_columns(
    header: Sequence[str], renamed: Mapping[str, str], keep: Sequence[str] = ()
) -> Columns:
    """Recognise a header. `renamed` is the config's `columns`, and comes before all else."""
    ours_by_key = {column_key(theirs): ours for ours, theirs in renamed.items()}
    names = [ours_by_key.get(column_key(name), name) for name in header]
    replaced = {column_key(ours) for key, ours in ours_by_key.items() if ours in names}
    places: dict[str, int] = {}
    for place, (name, original) in enumerate(zip(names, header, strict=True)):
        key = column_key(name)
        if key not in places or (key in replaced and column_key(original) in ours_by_key):
            places[key] = place

    named = {}
    for column, keys in _NAMES.items():
        if found := [places[key] for key in (column_key(column), *keys) if key in places]:
            named[column] = found[0]
    if "home_goals" in named or "away_goals" in named:
        named.pop("score", None)
    quotes = {
        columns: [[places[key] for key in keys] for keys in options if places.keys() >= set(keys)]
        for columns, options in _QUOTES.items()
    }
    quotes = {columns: options for columns, options in quotes.items() if options}
    columns = Columns(_layout(set(places)), named, {}, quotes, places.get("country"))
    columns.extra.update(_extra_pairs(names, columns.used()))
    for name in (side + name for name in keep for side in ("", "home_", "away_")):
        if column_key(name) in places and name not in named:
            named[KEPT + name] = places[column_key(name)]
    return columns


def _layout(keys: set[str]) -> Layout:
    if "fthg" in keys or (
        "homegoals" not in keys and ("div" in keys or {"country", "league", "home"} <= keys)
    ):
        return Layout.FOOTBALL_DATA
    if "roundnumber" in keys and "location" in keys:
        return Layout.FIXTUREDOWNLOAD
    return Layout.OURS


def _extra_pairs(names: Sequence[str], used: set[int]) -> dict[str, int]:
    places = {}
    for place, name in enumerate(names):
        if place not in used and (parts := _SIDED.fullmatch(name)):
            measure = "_".join(re.findall(r"[^\W_]+", parts[2].casefold()))
            if (
                not re.fullmatch(r"|team|goals|(.*_|team)?id", measure)
                and measure not in STATISTICS
            ):
                places[parts[1].casefold(), measure] = place
    return {
        f"{side}_{measure}": place
        for (side, measure), place in places.items()
        if all((other, measure) in places for other in SIDES)
    }
