"""The same three invented matches, in the shapes of the files that people publish."""

import json
from typing import NamedTuple


class Match(NamedTuple):
    day: int
    home: str
    away: str
    scored: int
    conceded: int

    @property
    def date(self):
        return f"2024-08-{self.day}"


MATCHES = [
    Match(17, "Alderby", "Brackwater", 2, 1),
    Match(24, "Brackwater", "Cindervale", 0, 0),
    Match(31, "Cindervale", "Alderby", 1, 3),
]


def table(header, *lines):
    """In each of `lines`, {d} is the date, {n} its day, {h} and {a} clubs, {x} and {y} goals."""
    rows = [
        line.format(d=m.date, n=m.day, h=m.home, a=m.away, x=m.scored, y=m.conceded)
        for m in MATCHES
        for line in lines
    ]
    return "\n".join([header, *rows, ""])


def sides(home, away):
    return {"home": home, "away": away}


def api_football(m, status="FT", **score):
    unplayed = sides(None, None)
    return {
        "fixture": {
            "id": m.day,
            "date": f"{m.date}T15:00:00+00:00",
            "timestamp": 1,
            "venue": {"id": 1, "name": "Mill Lane", "city": "Alderby"},
            "status": {"long": "Match Finished", "short": status, "elapsed": 90},
        },
        "league": {"id": 39, "name": "Premier League", "country": "England", "season": 2024},
        "teams": sides({"id": 1, "name": m.home, "winner": None}, {"id": 2, "name": m.away}),
        "goals": sides(m.scored, m.conceded),
        "score": {
            "halftime": sides(0, 0),
            "fulltime": sides(m.scored, m.conceded),
            "extratime": unplayed,
            "penalty": unplayed,
        }
        | score,
    }


def football_data_org(m, **score):
    return {
        "area": {"id": 1, "name": "Spain"},
        "competition": {"id": 2, "name": "Primera Division", "code": "PD"},
        "season": {"id": 3, "startDate": "2024-08-16", "currentMatchday": 38},
        "utcDate": f"{m.date}T19:00:00Z",
        "status": "FINISHED",
        "matchday": 1,
        "stage": "REGULAR_SEASON",
        "group": None,
        "homeTeam": {"id": 1, "name": m.home, "shortName": m.home[:4], "tla": m.home[:3]},
        "awayTeam": {"id": 2, "name": m.away, "shortName": m.away[:4], "tla": m.away[:3]},
        "score": {"fullTime": sides(m.scored, m.conceded), "halfTime": sides(0, 0)} | score,
        "referees": [{"id": 1, "name": "A Ref"}, {"id": 2, "name": "B Ref"}],
    }


def statsbomb(m):
    def team(side, name):
        managers = [{"id": 1, "name": "A Coach", "dob": "1970-01-01"}]
        return {f"{side}_team_id": 1, f"{side}_team_name": name, "managers": managers}

    return {
        "match_date": m.date,
        "kick_off": "18:00:00.000",
        "competition": {"competition_id": 9, "country_name": "Germany"}
        | {"competition_name": "1. Bundesliga"},
        "season": {"season_id": 281, "season_name": "2024/2025"},
        "home_team": team("home", m.home),
        "away_team": team("away", m.away),
        "home_score": m.scored,
        "away_score": m.conceded,
        "match_status": "available",
        "match_status_360": "scheduled",
        "match_week": 1,
        "competition_stage": {"id": 1, "name": "Regular Season"},
    }


def understat(m):
    return {
        "id": "1",
        "isResult": True,
        "h": {"id": "1", "title": m.home, "short_title": m.home[:3]},
        "a": {"id": "2", "title": m.away, "short_title": m.away[:3]},
        "goals": {"h": str(m.scored), "a": str(m.conceded)},
        "xG": {"h": "1.5", "a": "0.5"},
        "datetime": f"{m.date} 15:00:00",
        "forecast": {"w": "0.6", "d": "0.3", "l": "0.1"},
    }


def openfootball(m, **score):
    score = {"ht": [0, 0], "ft": [m.scored, m.conceded]} | score
    return {"date": m.date, "team1": m.home, "team2": m.away, "score": score}


def older_openfootball(m):
    teams = {"team1": {"key": "x", "name": m.home}, "team2": {"key": "y", "name": m.away}}
    goals = {"goals1": [{"name": "A Scorer", "minute": 9, "score1": 1, "score2": 0}], "goals2": []}
    return {"date": m.date, **teams, "score1": m.scored, "score2": m.conceded, **goals}


def k_league(m):
    return {
        "year": 2024,
        "leagueId": 1,
        "meetName": "한빛은행 K리그1 2024",
        "roundId": 1,
        "gameDate": m.date.replace("-", "."),
        "homeTeam": "K01",
        "homeTeamName": m.home,
        "awayTeam": "K02",
        "awayTeamName": m.away,
        "homeGoal": m.scored,
        "awayGoal": m.conceded,
        "gameStatus": "FE",
        "endYn": "Y",
    }


def listed(shape):
    return list(map(shape, MATCHES))


XG = {"home_xg": 1.5, "away_xg": 0.5}
FIRST_ROUND = {"round": "1"}

# Each shape's content, and all that the first match must have beside its date, clubs and goals.
SHAPES = {
    "FiveThirtyEight": (
        table(
            "season,date,league_id,league,team1,team2,spi1,spi2,prob1,prob2,probtie,proj_score1,"
            "proj_score2,importance1,importance2,score1,score2,xg1,xg2,nsxg1,nsxg2,adj_score1,"
            "adj_score2",
            "2024,{d},2411,Barclays Premier League,{h},{a},70,60,0.5,0.2,0.3,1.7,0.9,30,20,{x},{y},"
            "1.5,0.5,1.2,0.7,2.1,1.05",
        ),
        {"league": "E0", **XG, "home_nsxg": 1.2, "away_nsxg": 0.7}
        | {"p_home": 0.5, "p_draw": 0.3, "p_away": 0.2},
    ),
    "engsoccerdata": (
        table(
            "Date,Season,home,visitor,FT,hgoal,vgoal,division,tier,totgoal,goaldif,result",
            "{d},2024,{h},{a},04-Jan,{x},{y},2,2,3,1,H",
        ),
        {"league": "Division 2", "season": "2024"},
    ),
    "footballcsv": (
        table(
            "Round,Date,Team 1,FT,HT,Team 2", "1,(Sat) {n} Aug 2024 (W33),{h} (1),{x}-{y},?,{a} (1)"
        ),
        FIRST_ROUND,
    ),
    "FBref": (
        table(
            "Wk,Day,Date,Time,Home,xG,Score,xG,Away,Attendance,Venue,Referee,Notes",
            "1,Sat,{d},15:00,{h} eng,1.5,{x}\u2013{y},0.5,de {a},900,Mill Lane,A Ref,",
        ),
        XG | FIRST_ROUND,
    ),
    "FBref through pandas": (
        table(",Wk,Date,Home,xG,Score,xG.1,Away", "0,1.0,{d},{h},1.5,{x}\u2013{y},0.5,{a}"),
        XG | FIRST_ROUND,
    ),
    "FBref, a row for each team": (
        table(
            "date,comp,day,venue,result,gf,ga,opponent,xg,xag,xga,poss,sh,sot,pk,season,team",
            "{d},Serie A,Sat,Home,W,{x},{y},{a},1.5,1.1,0.5,60,14,5,0,2025,{h}",
            "{d},Serie A,Sat,Away,L,{y},{x},Old {h},0.5,0.2,1.5,40,7,2,1,2025,{a}",
        ),
        {"league": "I1", **XG, "home_possession": 60, "away_possession": 40}
        | {"home_shots": 14, "away_shots": 7, "home_shots_on_target": 5, "away_shots_on_target": 2},
    ),
    "Understat": (json.dumps({"dates": listed(understat)}), XG),
    "Understat through pandas": (
        table(
            "isResult,h,a,goals,datetime",
            "True,\"{{'id': '1', 'title': '{h}'}}\",\"{{'id': '2', 'title': '{a}'}}\","
            "\"{{'h': '{x}', 'a': '{y}'}}\",{d} 15:00:00",
        ),
        {},
    ),
    "Understat's match details": (
        table(
            "h,a,date,season,h_goals,a_goals,team_h,team_a,h_xg,a_xg,h_w,h_d,h_l,league,h_shot,a_shot",
            "81,92,{d} 15:00:00,2024,{x},{y},{h},{a},1.5,0.5,0.6,0.3,0.1,La_liga,14,7",
        ),
        {"league": "SP1", **XG, "home_shots": 14, "away_shots": 7},
    ),
    "API-Football": (
        json.dumps({"errors": [], "results": 3, "response": listed(api_football)}),
        {"league": "E0"},
    ),
    "football-data.org": (
        json.dumps(
            {"competition": {"name": "Primera Division"}, "matches": listed(football_data_org)}
        ),
        {"league": "SP1", **FIRST_ROUND},
    ),
    "StatsBomb": (json.dumps(listed(statsbomb)), {"league": "D1", **FIRST_ROUND}),
    "openfootball": (
        json.dumps({"name": "English Premier League 2024/25", "matches": listed(openfootball)}),
        {"league": "E0"},
    ),
    "openfootball by rounds": (
        json.dumps(
            {
                "name": "Vale League 2024/25",
                "rounds": [{"name": "Opening", "matches": [m]} for m in listed(older_openfootball)],
            }
        ),
        {"league": "Vale League", "round": "Opening"},
    ),
    "Transfermarkt": (
        table(
            "game_id,competition_id,season,round,date,home_club_id,away_club_id,home_club_goals,"
            "away_club_goals,home_club_position,away_club_position,home_club_formation,"
            "away_club_formation,home_club_name,away_club_name,aggregate",
            "1,SC1,2024,1. Matchday,{d},1,2,{x},{y},3,14,4-4-2,4-3-3,{h},{a},{x}:{y}",
        ),
        {"league": "SC0", "round": "1. Matchday"},
    ),
    "international results": (
        table(
            "date,home_team,away_team,home_score,away_score,tournament,city,country,neutral",
            "{d},{h},{a},{x},{y},Isles Cup,Aville,Germany,TRUE",
        ),
        {"league": "Isles Cup", "season": "2024", "neutral": True},
    ),
    "K League": (
        json.dumps({"data": {"scheduleList": listed(k_league)}}),
        {"league": "K리그1", "season": "2024", **FIRST_ROUND},
    ),
    "Korean": (
        table("날짜,홈팀,원정팀,홈 득점,원정 득점", "2024년 8월 {n}일 (토),{h},{a},{x},{y}"),
        {},
    ),
    "J.League": (
        table(
            "年度,大会,節,試合日,ホーム,スコア,アウェイ",
            "2024,\uff2a\uff11,第1節,08/{n}(土・祝),{h},{x}-{y},{a}",
        ),
        {"league": "JPN", "season": "2024", "round": "第1節"},
    ),
    "J.League with short years": (
        table(
            "シーズン,大会,試合日,ホーム,スコア,アウェイ", "2024,J1,24/08/{n}(土),{h},{x}-{y},{a}"
        ),
        {"league": "JPN", "season": "2024"},
    ),
    "a flag for the venue": (
        table("date,team,opponent,home,goals_for,goals_against", "{d},{a},{h},0,{y},{x}"),
        {},
    ),
    "columns that only look like ours": (
        table(
            "date,ET,home,away,home_result,away_result,score,played",
            "{d},12:30,{h},{a},W,L,{x}-{y},{n}",
        ),
        {},
    ),
    "German": (table("Datum;Heim;Gast;Ergebnis", "Sa., {n}.08.2024;{h};{a};{x}:{y} (0:0)"), {}),
    "Spanish": (
        table(
            "Fecha,Local,Visitante,Goles Local,Goles Visitante",
            "{n} de agosto de 2024,{h},{a},{x},{y}",
        ),
        {},
    ),
    "Portuguese": (
        table(
            "rodata,data,mandante,visitante,mandante_Placar,visitante_Placar",
            "1,{n}/08/2024,{h},{a},{x},{y}",
        ),
        FIRST_ROUND,
    ),
    **{
        header: (table(f"date,{header}", "{d},{h},{a},{x},{y}"), {})
        for header in (
            "team_h,team_a,team_h_score,team_a_score",
            "Team A,Team B,Score A,Score B",
            "HomeTeam,AwayTeam,FTHome,FTAway",
            "home,away,home_ft,away_ft",
            "h_team,a_team,goals_h,goals_a",
            "Home,Away,Goals,Goals",
        )
    },
}
