"""Finding a player by as much of his name as someone typed."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

import pandas as pd

from pitchcast.pipeline.config.players import Absence
from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.matches.clubs import name_key
from pitchcast.pipeline.matches.findings import Findings, quoted
from pitchcast.pipeline.matches.schema import is_played
from pitchcast.pipeline.sources.players.schema import (
    REMEMBERED_MATCHES,
    WHOLE_SQUAD,
    is_early,
    players_table,
)

_YEAR = pd.Timedelta(days=365)
# Letters whose marks are not accents to Unicode.
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "\u0131": "i", "æ": "ae"})


def words_of(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", name_key(name.replace(".", " ")).translate(_PLAIN)))


def find_player(typed: str, known: pd.DataFrame, where: str) -> pd.Series:
    """The one row of `known` whose `player` is `typed`, or whose `name` has all of its words."""
    wanted = words_of(typed)
    names = known["name"].fillna(known["player"])
    words = list(map(words_of, names))
    labels = names + " (" + known["team"] + ")"
    for is_match in (
        known["player"].to_numpy() == typed,
        [name == wanted for name in words],
        [bool(wanted) and set(wanted) <= set(name) for name in words],
    ):
        found = known.loc[is_match]
        if found["player"].nunique() == 1:
            return found.iloc[-1]
        if len(found):
            choices = " or ".join(labels.loc[is_match].unique()[:8])
            raise InputError(f"{quoted(typed)} could be {choices}. Give more of the name.")
    spellings = {
        spelling: label
        for name, label in zip(words, labels, strict=True)
        for spelling in (*name, " ".join(name))
    }
    near = get_close_matches(" ".join(wanted), spellings, n=1)
    advice = f"Did you mean {spellings[near[0]]}?" if near else "Check the spelling and the club."
    raise InputError(f"{quoted(typed)} is not a player of {where}. {advice}")


def with_ids(rows: pd.DataFrame, known: pd.DataFrame, findings: Findings) -> pd.DataFrame:
    """`rows`, with the ids that `known` has for those players whom it knows only by name.

    A player with no id of his own, whom `known` lacks, is from then on known by his name.
    """
    people = known.drop_duplicates(["team", "player"], keep="last")
    clubs = dict(iter(people.groupby("team")))
    is_new = ~rows["player"].isin(people["player"]) & rows["name"].notna()
    strangers = rows.loc[is_new, ["team", "name", "player"]].drop_duplicates(["team", "name"])
    by_name = {
        (team, words_of(name)): player
        for team, name, player in people[["team", "name", "player"]].dropna().to_numpy()
    }
    has_other_ids = not rows["player"].isin(people["player"]).any()
    ids = {}
    for team, name, player in strangers.to_numpy():
        if found := by_name.get((team, words_of(name))):
            ids[team, name] = found
        elif pd.isna(player) or has_other_ids:
            if pd.isna(player):
                ids[team, name] = " ".join(words_of(name)) or name
            try:
                if team in clubs:
                    ids[team, name] = find_player(name, clubs[team], team)["player"]
            except InputError as error:
                findings.note("warning", "players who were taken to be new", [str(error)])
    player = rows["player"].copy()
    keys = zip(rows.loc[is_new, "team"], rows.loc[is_new, "name"], strict=True)
    known = [ids.get(key, own) for key, own in zip(keys, player[is_new], strict=True)]
    player.loc[is_new] = pd.array(known, dtype=player.dtype)
    return rows.assign(player=player)


def current_squads(players: pd.DataFrame) -> pd.DataFrame:
    """The latest row of each player whom his club's latest lists name."""
    lists = is_early(players).groupby([players["team"], players["date"]]).sum().iloc[::-1]
    is_whole = lists >= WHOLE_SQUAD
    newer_whole = is_whole.groupby("team").cumsum() - is_whole
    recent = lists[(newer_whole == 0) & (lists.groupby("team").cumcount() < REMEMBERED_MATCHES)]
    rows = players.merge(recent.index.to_frame(index=False)).sort_values("date", kind="stable")
    return rows.drop_duplicates("player", keep="last")


def absent_rows(
    absences: Sequence[Absence], players: pd.DataFrame, matches: pd.DataFrame
) -> pd.DataFrame:
    """A row of the players table for each fixture in `matches` that one of `absences` covers.

    Names are looked for among the clubs that have a match or fixture in the last year of `matches`.
    """
    if not absences:
        return players_table(pd.DataFrame())
    sides = matches.assign(is_played=is_played(matches)).melt(
        ["date", "is_played"], ["home_team", "away_team"], value_name="team"
    )
    clubs = sides.loc[sides["date"] > sides["date"].max() - _YEAR, "team"].unique()
    squads, fixtures = current_squads(players), sides[~sides["is_played"]]
    rows = []
    for absence in absences:
        own = [absence.team] if absence.team else list(clubs)
        where = " or ".join(own) if len(own) <= 2 else "any club"
        player = find_player(absence.name, squads[squads["team"].isin(own)], where)
        dates = fixtures.loc[fixtures["team"] == player["team"], "date"]
        last = pd.Timestamp(absence.until) if absence.until else dates.min()
        rows += [(day, player["team"], player["player"]) for day in dates[dates <= last]]
    return players_table(pd.DataFrame(rows, columns=["date", "team", "player"]))
