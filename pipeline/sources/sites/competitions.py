"""The competitions on fixturedownload.com, and what its cups' files leave unsaid."""

import csv
import io
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from pitchcast.pipeline.matches.clubs import canonical_club
from pitchcast.pipeline.sources.headers import column_key
from pitchcast.pipeline.sources.tabular import parse_tables

ADDRESSES = {
    "E0": "epl",
    "E1": "championship",
    "E2": "efl-league-one",
    "E3": "efl-league-two",
    "D1": "bundesliga",
    "F1": "ligue-1",
    "I1": "serie-a",
    "N1": "eredivisie",
    "P1": "primeira-liga",
    "SP1": "la-liga",
    "T1": "super-lig",
    "UCL": "champions-league",
    "UEL": "europa-league",
    "UECL": "conference-league",
    "FIFA World Cup": "fifa-world-cup",
    "UEFA Euro": "uefa-euro",
}
"""Each league's name in the site's addresses. The last two are as `international` names them."""


@dataclass(frozen=True)
class Edition:
    """One staging of a tournament of nations."""

    matches: int
    host: str
    other_hosts: Mapping[str, str] = field(default_factory=dict)
    """By a city that is part of their grounds' names."""

    def host_at(self, ground: str) -> str:
        return next((host for city, host in self.other_hosts.items() if city in ground), self.host)


TOURNAMENTS = {
    "FIFA World Cup": {
        2018: Edition(64, "Russia"),
        2022: Edition(64, "Qatar"),
        2026: Edition(
            104,
            "United States",
            dict.fromkeys(["Mexico City", "Guadalajara", "Monterrey"], "Mexico")
            | dict.fromkeys(["Toronto", "Vancouver"], "Canada"),
        ),
    },
    "UEFA Euro": {2024: Edition(51, "Germany")},
}

_SIDES = ("hometeam", "awayteam")
_COLUMNS = ["date", "home_team", "away_team", "score", "round", "group", "neutral"]

_Row = dict[str, str]


def as_cup_table(content: bytes, name: str, league: str, year: int) -> bytes:
    """A cup's feed or page as a CSV file that also says which grounds are neutral."""
    table = parse_tables(content, name)[0]
    keys = list(map(column_key, table.header))
    rows = [dict(zip(keys, map(str.strip, row), strict=False)) for row in table.rows]
    edition = TOURNAMENTS.get(league, {}).get(year)
    final = _final(rows)
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_COLUMNS)
    for row in rows:
        teams, score = [row.get(side, "") for side in _SIDES], _score(row)
        neutral = row is final
        if edition:
            host = edition.host_at(row.get("location", ""))
            # The draw decides who is named first, but only a host is at home.
            if canonical_club(teams[1]) == host:
                teams, score = teams[::-1], score[::-1]
            neutral = canonical_club(teams[0]) != host
        day = row.get("dateutc") or row.get("date")
        writer.writerow(
            [day, *teams, " - ".join(score), row.get("roundnumber"), row.get("group"), neutral]
        )
    return text.getvalue().encode()


def _score(row: _Row) -> list[str]:
    """The two sides' goals, or for an unplayed match nothing."""
    goals = (
        row["result"].split("-") if "result" in row else [row.get(f"{s}score", "") for s in _SIDES]
    )
    return [count.strip() for count in goals] if "".join(goals).strip() else []


def _final(rows: list[_Row]) -> _Row | None:
    """The page names the final. The feed only numbers its rounds, and the last has one match."""
    rounds = Counter(row.get("roundnumber", "") for row in rows)
    numbered = all(map(str.isdecimal, rounds)) and max(rounds.values(), default=0) > 1
    last = max(rounds, key=int) if numbered else "Final"
    return next(row for row in rows if row["roundnumber"] == last) if rounds[last] == 1 else None
