"""An invented league in which it matters who plays, and its players in each source's shape."""

import json
import lzma
from functools import cache

import numpy as np
import pandas as pd

from support.leagues import _prices, _results, generate_league

POSITIONS = ["GK"] * 2 + ["DF"] * 6 + ["MF"] * 7 + ["FW"] * 4 + ["DF"]
STAR = 15
"""The place in each squad of its best player, a forward."""
_FIRST_NAMES = ["Ab", "Bo", "Cy", "Di", "Ed", "Fa", "Gil", "Hu", "Ivo", "Jo"]
_SURNAMES = ["Ash", "Birch", "Cedar", "Dell", "Elm", "Fern", "Gorse", "Heath", "Ivy", "Juniper"]
_SURNAMES += ["Kale", "Larch", "Moss", "Nettle", "Oak", "Pinø", "Quince", "Reed", "Sage", "Thorn"]


@cache
def league_with_players(seasons=4, clubs=8, first_year=2021):
    """The match table and the players table. Do not modify them."""
    rng = np.random.default_rng(1)
    matches = generate_league(seasons=seasons, clubs=clubs, first_year=first_year)
    names = pd.unique(matches[["home_team", "away_team"]].to_numpy().ravel())
    skills = {club: rng.uniform(0, 0.07, len(POSITIONS)) for club in names}
    for skill in skills.values():
        skill[STAR] = 0.25
    rows, edges = [], []
    for match in matches.itertuples():
        worth = []
        for team in (match.home_team, match.away_team):
            skill, number = skills[team], list(names).index(team)
            is_fit = rng.random(len(skill)) > 0.15
            liking = skill + rng.normal(0, 0.02, len(skill)) - ~is_fit
            started = np.isin(
                np.arange(len(skill)), [liking[:2].argmax(), *2 + (-liking[2:]).argsort()[:10]]
            )
            worth.append(skill @ started)
            for place, position in enumerate(POSITIONS):
                rows.append(
                    (
                        *(match.date, match.home_team, match.away_team, team),
                        *(100 * number + place + 100, _name(number, place), position),
                        *(float(is_fit[place]), round(4 + 30 * skill[place], 1)),
                        *(int(started[place]), 90 * int(started[place])),
                    )
                )
        edges.append(worth[0] - worth[1])
    players = pd.DataFrame(
        rows,
        columns=[
            *("date", "home_team", "away_team", "team", "player", "name", "position"),
            *("availability", "price", "started", "minutes"),
        ],
    )
    count = len(players)
    players = players.assign(
        selected=(1000 * players["price"] ** 2).astype(int),
        transfers_in=rng.integers(0, 500, count),
        transfers_out=rng.integers(0, 500, count),
        red_cards=(rng.random(count) < 0.005) * players["started"],
        xg=rng.gamma(1, 0.1, count).round(2) * players["started"],
        xa=rng.gamma(1, 0.1, count).round(2) * players["started"],
    )
    edge = np.array(edges)
    measured = pd.DataFrame(_results(rng, edge) | _prices(rng, edge), dtype=float)
    return matches.assign(**measured), players


def _name(club, place):
    return f"{_FIRST_NAMES[place % 10]} {_SURNAMES[place]}{'abcdefghijklmnop'[club]}"


def star_of(players, team):
    return players.loc[(players["team"] == team) & (players["player"] % 100 == STAR), "name"].iloc[
        0
    ]


def unplayed_from(matches, day):
    """The matches up to `day`, with that day's as fixtures."""
    known = matches[matches["date"] <= day].copy()
    known.loc[known["date"] == day, known.columns[5:]] = np.nan
    return known


def bootstrap_static(squads, updated, deadline, minutes=None):
    """The JSON of a snapshot of `squads`, which has one row for each player."""
    clubs = {club: number for number, club in enumerate(sorted(set(squads["team"])), start=1)}
    elements = [
        _element(row)
        | {
            "team": clubs[row.team],
            "status": "a" if row.availability else "i",
            "chance_of_playing_next_round": None if row.availability else 0,
            "news_added": None if row.availability else f"{updated:%Y-%m-%d}T09:30:00.1Z",
            "now_cost": round(10 * row.price),
            "selected_by_percent": f"{row.selected / 10_000:.4f}",
            "transfers_in_event": row.transfers_in,
            "transfers_out_event": row.transfers_out,
            "minutes": 0 if minutes is None else int(minutes.get(row.player, 0)),
        }
        for row in squads.itertuples()
    ]
    event = {
        "deadline_time": f"{deadline:%Y-%m-%d}T10:00:00Z",
        "is_current": False,
        "is_next": True,
    }
    teams = [{"id": number, "name": club} for club, number in clubs.items()]
    content = {"elements": elements, "teams": teams, "events": [event], "total_players": 1_000_000}
    return json.dumps(content).encode()


def _element(row):
    first, second = row.name.split()
    return {
        "id": row.player + 5000,
        "code": row.player,
        "element_type": ["GK", "DF", "MF", "FW"].index(row.position) + 1,
        "first_name": first,
        "second_name": second,
        "web_name": second,
    }


def archive_files(players, year, rounds_in_history):
    """Both archives' files, by path, for one season's `players`. The last round is yet to come."""
    history = f"/vaastav/Fantasy-Premier-League/master/data/{year}-{(year + 1) % 100}"
    daily = f"/kz4killua/fpl-data/main/data/fpl/{year}"
    clubs = {club: number for number, club in enumerate(sorted(set(players["team"])), start=1)}
    is_home = players["team"] == players["home_team"]
    number = players.groupby("team")["date"].rank(method="dense").astype(int)
    rows = players.drop(columns=["date", "home_team", "away_team", "availability"]).assign(
        element=players["player"] + 5000,
        fixture=players.groupby(["date", "home_team"]).ngroup(),
        opponent_team=players["away_team"].where(is_home, players["home_team"]).map(clubs),
        was_home=is_home,
        kickoff_time=players["date"].dt.strftime("%Y-%m-%dT15:00:00Z"),
        value=(10 * players["price"]).round(),
    )
    rows = rows.rename(
        columns={"started": "starts", "xg": "expected_goals", "xa": "expected_assists"}
    )
    rows = rows.drop(columns=["player", "price"])
    tables = {
        f"{history}/players_raw.csv": pd.DataFrame(
            map(_element, players.drop_duplicates("player").itertuples())
        ),
        f"{history}/teams.csv": pd.DataFrame({"id": clubs.values(), "name": clubs.keys()}),
        **{f"{history}/gws/gw{n}.csv": rows[number == n] for n in range(1, rounds_in_history + 1)},
    }
    for element, own in rows[number < number.max()].groupby("element"):
        tables[f"{daily}/elements/{element}.csv"] = own.drop(columns=["name", "team", "position"])
    files = {path: table.to_csv(index=False).encode() for path, table in tables.items()}
    for n, squads in players.groupby(number):
        deadline = squads["date"].min()
        minutes = players[number < n].groupby("player")["minutes"].sum()
        content = bootstrap_static(squads, deadline - pd.Timedelta(days=1), deadline, minutes)
        files[f"{daily}/static/{n}.json.xz"] = lzma.compress(content, preset=0)
    return files


def lineups_json(players):
    """premierleague.com's answer for the one match of `players`."""
    sides = {}
    for side in ("home_team", "away_team"):
        listed = [
            {
                "id": str(row.player),
                "firstName": row.name.split()[0],
                "lastName": row.name.split()[1],
                "position": "Midfielder" if row.started else "Substitute",
            }
            for row in players[players["team"] == players[side]].itertuples()
        ]
        sides[side] = {"players": listed, "teamId": "1", "formation": {}, "managers": []}
    return json.dumps(sides).encode()
