"""Who might play in each fixture, with only what could be known of him beforehand.

A *side* is one club in one fixture. Fixture `i` has the sides `2 i` (home) and `2 i + 1` (away).
"""

import numpy as np
import pandas as pd

from pitchcast.pipeline.sources.players.schema import (
    AFTER,
    EARLY,
    REMEMBERED_MATCHES,
    TEAM_SIZE,
    WHOLE_SQUAD,
    is_early,
)

_CLOSE_SEASON = pd.Timedelta(days=60)


def sides_of(matches: pd.DataFrame) -> pd.DataFrame:
    """Two rows for each of `matches`, which are in order of date.

    `number` and `round` count the club's earlier results, in all and in this season. `progress`
    is `round` as a share of the league's last season, and 0 if there was none.
    """
    table = matches.reset_index(drop=True).reindex(columns=["date", "home_goals"])
    labels = matches.reset_index(drop=True).reindex(columns=["league", "season"]).astype("str")
    # A fixture that names no league or season goes on from its home club's last match.
    league = labels["league"].groupby(matches["home_team"].to_numpy()).ffill().fillna("")
    breaks = (table["date"].groupby(league).diff() > _CLOSE_SEASON).groupby(league).cumsum()
    season = labels["season"].groupby([league, breaks]).ffill().fillna(breaks.astype("str"))
    clubs = matches[["home_team", "away_team"]].to_numpy(object)
    sides = pd.DataFrame(
        {
            "league": np.repeat(pd.factorize(league)[0], 2),
            "season": np.repeat(pd.factorize(league + " " + season)[0], 2),
            "date": np.repeat(table["date"].to_numpy("datetime64[s]"), 2),
            "team": pd.array(clubs.ravel(), dtype="str"),
            "opponent": pd.array(clubs[:, ::-1].ravel(), dtype="str"),
            "is_played": np.repeat(table["home_goals"].notna().to_numpy(), 2),
        }
    )
    sides["club"] = pd.factorize(sides["team"])[0]
    for name, keys in (("number", ["club"]), ("round", ["club", "season"])):
        sides[name] = sides.groupby(keys)["is_played"].cumsum() - sides["is_played"]
    lengths = sides.groupby(["league", "season"])["round"].max().groupby("league").shift()
    last_length = sides["season"].map(lengths.droplevel("league"))
    sides["progress"] = (sides["round"] / last_length).clip(upper=1).fillna(0)
    return sides


def side_of_rows(players: pd.DataFrame, sides: pd.DataFrame) -> np.ndarray:
    """The side that each row belongs to, or -1. Time zones may put a date out by a day."""
    rows = players[["date", "team", "home_team", "away_team"]].reset_index(drop=True)
    found = pd.merge_asof(
        rows.reset_index(names="row").sort_values("date", kind="stable"),
        sides[["date", "team", "opponent"]].reset_index(names="side"),
        on="date",
        by="team",
        direction="nearest",
        tolerance=pd.Timedelta(days=1),
    ).sort_values("row")
    opponent = found["away_team"].where(found["team"] == found["home_team"], found["home_team"])
    is_same = opponent.isna() | (opponent == found["opponent"])
    return found["side"].where(is_same).fillna(-1).to_numpy(int)


def squads_of(players: pd.DataFrame, absent: pd.DataFrame, sides: pd.DataFrame) -> pd.DataFrame:
    """A row for each player of each side that either table mentions, in order of side.

    Both are players tables with a column `side`. `absent` holds typed absences. The result has
    the columns of the players table, and:

    - `is_candidate`: he was known to be in the squad before the line-up was announced;
    - `is_listed`: `players` has rows for his side;
    - `is_announced`: `started` names his side's whole eleven;
    - `is_recorded`: the match was played, and `started` and `minutes` say by whom.
    """
    own = players.drop_duplicates(["side", "player"], keep="last")
    own["id"], ids = pd.factorize(own["player"])
    own["club"] = sides["club"].to_numpy()[own["side"]]
    own = own.drop(columns=["date", "team", "home_team", "away_team"]).sort_values("side")
    own["is_early"] = is_early(own)
    own.loc[~own["is_early"], [name for name in EARLY if name != "price"]] = np.nan

    is_unplayed = ~sides["is_played"].to_numpy()
    listed = own["side"].unique()
    opponents = np.concatenate([listed, absent["side"].to_numpy(int)]) ^ 1
    wanted = np.union1d(listed, np.union1d(opponents, opponents ^ 1))
    carried = _carried(own, wanted, sides["club"].to_numpy(), is_unplayed)
    rows = own.merge(carried, how="outer", on=["side", "id", "club"], indicator="origin")
    rows["is_early"] = rows["is_early"].eq(True)
    rows["is_candidate"] = rows["is_early"] | (rows.pop("origin") != "left_only")
    rows["is_listed"] = rows["side"].isin(listed)
    rows["player"] = ids[rows["id"]]

    by_player = rows.groupby("id")
    rows["name"] = by_player["name"].ffill()
    for name in ("price", "position"):
        earlier = by_player[name].ffill().groupby(rows["id"]).shift()
        rows[name] = rows[name].where(rows["is_early"]).fillna(earlier)
    keys = pd.MultiIndex.from_frame(rows[["side", "player"]])
    is_absent = keys.isin(pd.MultiIndex.from_frame(absent[["side", "player"]]))
    rows.loc[is_absent, "availability"] = 0
    rows["is_typed"] = is_absent
    return _with_lineups(rows, ~is_unplayed[rows["side"]])


def _carried(
    own: pd.DataFrame, wanted: np.ndarray, clubs: np.ndarray, is_unplayed: np.ndarray
) -> pd.DataFrame:
    """The players whom earlier lists put in those `wanted` sides that have no whole squad."""
    wanted = wanted[np.argsort(clubs[wanted], kind="stable")]
    places = np.zeros(len(clubs), int)
    places[wanted] = np.arange(len(wanted))
    place = places[own["side"]]
    is_whole = np.bincount(place, own["is_early"], len(wanted)) >= WHOLE_SQUAD
    stops = np.flatnonzero(is_whole | (np.diff(clubs[wanted], prepend=-1) != 0))
    stop = np.append(stops, len(wanted))[stops.searchsorted(place, side="right")]
    lists = np.cumsum((np.bincount(place, minlength=len(wanted)) > 0) & ~is_unplayed[wanted])
    forgotten = lists.searchsorted(lists[place] + REMEMBERED_MATCHES) + 1
    next_row = pd.Series(place).groupby([own["id"].to_numpy(), own["club"].to_numpy()]).shift(-1)
    end = np.minimum.reduce([stop, forgotten, next_row.fillna(len(wanted)).to_numpy(int) + 1])
    source = np.repeat(np.arange(len(own)), end - place - 1)
    steps = np.arange(len(source)) - source.searchsorted(source) + 1
    return own[["id", "club"]].iloc[source].assign(side=wanted[place[source] + steps])


def _with_lineups(rows: pd.DataFrame, is_played: np.ndarray) -> pd.DataFrame:
    """Fill in `started` from `minutes`, or the reverse, for the matches that have been played."""
    rows.loc[~is_played, AFTER] = np.nan
    by_side = rows.groupby("side")
    is_announced = by_side["started"].transform("sum") == TEAM_SIZE
    has_minutes = (rows["minutes"] > 0).groupby(rows["side"]).transform("sum") >= TEAM_SIZE
    played_most = by_side["minutes"].rank(method="first", ascending=False) <= TEAM_SIZE
    started = rows["started"].fillna(0).where(is_announced, played_most.astype(float))
    return rows.assign(
        started=started,
        minutes=rows["minutes"].fillna(0).where(has_minutes, 90 * started),
        is_announced=is_announced,
        is_recorded=is_played & (is_announced | has_minutes),
    )
