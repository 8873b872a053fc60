"""The sites on a loopback port, serving a match table in their own formats."""

import json
import random
import threading
from collections import Counter
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from re import fullmatch
from urllib.parse import parse_qsl, urlsplit

import pandas as pd

# Our name, then the current API's and the old one's.
API_KEYS = {
    "possession": ("possessionPercentage", "possession_percentage"),
    "shots_on_target": ("ontargetScoringAtt", "ontarget_scoring_att"),
    "shots": ("totalScoringAtt", "total_scoring_att"),
    "touches": ("touches", "touches"),
    "passes": ("totalPass", "total_pass"),
    "tackles": ("totalTackle", "total_tackle"),
    "clearances": ("totalClearance", "total_clearance"),
    "corners": ("cornerTaken", "corner_taken"),
}
LONG_NAMES = {"Man United": "Manchester United", "Tottenham": "Tottenham Hotspur"}
FOOTBALL_DATA_COLUMNS = {
    "league": "Div",
    "date": "Date",
    "home_team": "HomeTeam",
    "away_team": "AwayTeam",
    "home_goals": "FTHG",
    "away_goals": "FTAG",
    "home_shots": "HS",
    "away_shots": "AS",
    "home_shots_on_target": "HST",
    "away_shots_on_target": "AST",
    "odds_home": "AvgH",
    "odds_draw": "AvgD",
    "odds_away": "AvgA",
    "closing_home": "AvgCH",
    "closing_draw": "AvgCD",
    "closing_away": "AvgCA",
}
NOT_FOUND = (404, {}, b'{"title": "The service encountered an error", "status": 404}')
DROP, CUT, SILENCE = "drop", "cut", "silence"
"""Replies that are not HTTP: hang up at once, hang up mid-body, or say nothing."""
FAULTS = [(429, {"Retry-After": "0"}, b"slow down"), (503, {}, b""), (200, {}, b""), DROP, CUT]


def football_data_csv(matches):
    table = matches[[name for name in FOOTBALL_DATA_COLUMNS if name in matches]]
    return table.rename(columns=FOOTBALL_DATA_COLUMNS).to_csv(
        index=False, date_format="%d/%m/%Y", float_format="%g", lineterminator="\r\n"
    )


def fixturedownload_feed(table):
    """A table with the columns of the site's CSV files, as its JSON feed."""
    table = table.rename(columns=lambda name: name.replace(" ", "")).fillna("")
    numbers = {name: number for number, name in enumerate(table["RoundNumber"].unique(), start=1)}
    rows = []
    for row in table.to_dict("records"):
        home, away = map(int, row["Result"].split("-")) if row["Result"] else (None, None)
        rows.append(
            {
                "RoundNumber": numbers[row["RoundNumber"]],
                "DateUtc": f"{pd.to_datetime(row['Date'], dayfirst=True)}Z",
                **{name: row[name] for name in ("Location", "HomeTeam", "AwayTeam")},
                "Group": row.get("Group") or None,
                "HomeTeamScore": home,
                "AwayTeamScore": away,
            }
        )
    return json.dumps(rows).encode()


def fixturedownload_table(matches):
    scores = zip(matches["home_goals"], matches["away_goals"], strict=True)
    return pd.DataFrame(
        {
            "Round Number": 1,
            "Date": matches["date"].dt.strftime("%d/%m/%Y 15:00"),
            "Location": "The Park",
            "Home Team": matches["home_team"],
            "Away Team": matches["away_team"],
            "Result": [
                "-" if pd.isna(home) else f"{home:.0f} - {away:.0f}" for home, away in scores
            ],
        }
    )


class Sites:
    """A running server. `intercept(path)` may answer in its place; `requests` logs each path.

    `files` holds further bodies, by path.
    """

    def __init__(self, matches, *, fault_rate=0.0):
        self.matches = matches
        self.requests = []
        self.files = {}
        self.user_agents = set()
        self.faults = Counter()
        self.intercept = lambda path: None
        self._fault_rate = fault_rate
        self._random = random.Random(0)
        self._faults_in_a_row = 0
        self._closed = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.sites = self
        self._server.handle_error = lambda *_: None  # Clients that hang up are expected.
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()

    @property
    def matches(self):
        return self._matches

    @matches.setter
    def matches(self, matches):
        self._matches = matches.assign(year=matches["season"].str[:4].astype(int))
        self._rows = self._matches.reset_index(drop=True).to_dict("index")

    @property
    def settings(self):
        """For the config's `matches` section."""
        return {
            "premierleague_url": f"{self.url}/api",
            "premierleague_old_url": f"{self.url}/football",
            "fixturedownload_url": f"{self.url}/fixturedownload",
            "football_data_url": f"{self.url}/football-data",
            "international_url": f"{self.url}/international",
            "requests_per_second": 100_000,
            "patience_seconds": 2,
        }

    def answer(self, path, query):
        self.requests.append(path)
        if reply := self.intercept(path):
            return reply
        if path in self.files:
            return 200, {}, self.files[path]
        if self._faults_in_a_row < 2 and self._random.random() < self._fault_rate:
            self._faults_in_a_row += 1
            kind = self.faults.total() % len(FAULTS)
            self.faults[kind] += 1
            return FAULTS[kind]
        self._faults_in_a_row = 0
        for pattern, route in {
            r"/api/v2/matches": self._match_page,
            r"/api/v3/matches/(\d+)/stats": self._statistics,
            r"/football/competitions/1/compseasons": self._old_seasons,
            r"/football/fixtures": self._old_match_page,
            r"/football/stats/match/(\d+)": self._old_statistics,
            r"/fixturedownload/feed/json/epl-(\d+)": self._feed,
            r"/fixturedownload/results/epl-(\d+)(?:/(.+))?": self._results_page,
            r"/football-data/mmz4281/(\d\d)\d\d/(\w+).csv": self._season_file,
            r"/football-data/new/(\w+).csv": self._country_file,
            r"/football-data/fixtures.csv": self._fixtures_file,
        }.items():
            if parts := fullmatch(pattern, path):
                body = route(query, *parts.groups())
                if body is not None:
                    return 200, {}, (body if isinstance(body, str) else json.dumps(body)).encode()
        return NOT_FOUND

    def _season(self, year):
        return {
            id: row
            for id, row in self._rows.items()
            if (row["league"], row["year"]) == ("E0", year)
        }

    def _match_page(self, query):
        year = int(query["season"])
        rows = (
            list(self._season(year).items()) if year >= 2008 and query["competition"] == "8" else []
        )
        start = int(query.get("_next", "at0")[2:])
        end = start + min(int(query.get("_limit", 10)), len(rows) // 3 + 1)
        data = [
            {
                "matchId": str(id),
                "kickoff": f"{row['date']:%Y-%m-%d} 20:00:00",
                "period": "PreMatch" if pd.isna(row["home_goals"]) else "FullTime",
                **{
                    f"{side}Team": {"name": _long_name(row, side), "score": _score(row, side) or 0}
                    for side in ("away", "home")
                },
            }
            for id, row in rows[start:end]
        ]
        return {"pagination": {"_next": f"at{end}" if end < len(rows) else None}, "data": data}

    def _statistics(self, query, id):
        row = self._rows[int(id)]
        sides = [
            {"side": side.title(), "stats": _counts(row, side, 0)} for side in ("home", "away")
        ]
        return sides[:: self._random.choice([1, -1])]

    def _old_seasons(self, query):
        seasons = self._matches[["season", "year"]].drop_duplicates().to_numpy()
        return {"content": [{"label": label, "id": year - 1991.0} for label, year in seasons]}

    def _old_match_page(self, query):
        if not query["compSeasons"].isdigit():
            return None
        rows = list(self._season(int(query["compSeasons"]) + 1991).items())
        size = min(int(query["pageSize"]), len(rows) // 3 + 1)
        page = rows[int(query["page"]) * size :][:size]
        return {
            "pageInfo": {"numPages": -(-len(rows) // size)},
            "content": [_old_match(id, row) for id, row in page],
        }

    def _old_statistics(self, query, id):
        row = self._rows[int(id)]
        sides = [
            (
                team,
                {
                    "M": [
                        {"name": key, "value": value}
                        for key, value in _counts(row, side, 1).items()
                    ]
                },
            )
            for team, side in (("21", "home"), ("2", "away"))
        ]
        return {
            "entity": _old_match(int(id), row),
            "data": dict(sides[:: self._random.choice([1, -1])]),
        }

    def _feed(self, query, year):
        return [
            {
                "RoundNumber": 1,
                "DateUtc": f"{row['date']:%Y-%m-%d} 14:00:00Z",
                "Location": "The Park",
                "HomeTeam": row["home_team"],
                "AwayTeam": row["away_team"],
                "Group": None,
                "HomeTeamScore": _score(row, "home"),
                "AwayTeamScore": _score(row, "away"),
            }
            for row in self._season(int(year)).values()
        ] or None

    def _results_page(self, query, year, club):
        table = fixturedownload_table(
            self._matches.query("league == 'E0' and year == @year", local_dict={"year": int(year)})
        )
        table = table.replace({"Man United": "Man Utd"})
        if club:
            addresses = table[["Home Team", "Away Team"]].map(
                lambda name: name.lower().replace(" ", "-")
            )
            table = table[(addresses == club).any(axis=1)]
        page = f"<!DOCTYPE html><h1>{escape(year)}</h1>{table.to_html(index=False)}<table></table>"
        return page if len(table) else None

    def _results(self, league):
        return self._matches[self._matches["league"] == league].dropna(subset="home_goals")

    def _season_file(self, query, year, league):
        results = self._results(league)
        results = results[results["year"] % 100 == int(year)]
        return "\ufeff" + football_data_csv(results) if len(results) else None

    def _country_file(self, query, league):
        results = self._results(league)
        names = {"season": "Season", "date": "Date", "home_team": "Home", "away_team": "Away"}
        names |= {"home_goals": "HG", "away_goals": "AG"}
        table = results[list(names)].rename(columns=names)
        table = table.assign(Country={"BRA": "Brazil"}[league], League="Serie A")
        return table.to_csv(index=False, date_format="%d/%m/%Y")

    def _fixtures_file(self, query):
        coming = self._matches[self._matches["home_goals"].isna()]
        return football_data_csv(coming.filter(regex="league|date|_team|^odds"))


def _long_name(row, side):
    return LONG_NAMES.get(row[f"{side}_team"], row[f"{side}_team"])


def _score(row, side):
    return None if pd.isna(row[f"{side}_goals"]) else int(row[f"{side}_goals"])


def _counts(row, side, api):
    """Zeros are left out, and a look-alike is there to be avoided."""
    values = {keys[api]: row.get(f"{side}_{name}", 0) for name, keys in API_KEYS.items()}
    return {"wonTackle": 1.0, "won_tackle": 1.0} | {k: float(v) for k, v in values.items() if v > 0}


def _old_match(id, row):
    return {
        "id": float(id),
        "kickoff": {"millis": (row["date"] + pd.Timedelta(hours=19)).timestamp() * 1000},
        "status": "U" if pd.isna(row["home_goals"]) else "C",
        "teams": [
            {
                "team": {"id": team, "name": _long_name(row, side)},
                "score": float(_score(row, side) or 0),
            }
            for team, side in ((21.0, "home"), (2.0, "away"))
        ],
    }


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        sites, address = self.server.sites, urlsplit(self.path)
        sites.user_agents.add(self.headers["User-Agent"])
        reply = sites.answer(address.path, dict(parse_qsl(address.query)))
        if reply == SILENCE:
            sites._closed.wait(30)
        self.close_connection = reply in (DROP, CUT, SILENCE)
        if reply in (DROP, SILENCE):
            return
        status, headers, body = (
            (200, {"Content-Length": 500}, b"Div,Date") if reply == CUT else reply
        )
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
