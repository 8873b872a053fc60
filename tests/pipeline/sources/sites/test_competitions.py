"""fixturedownload's leagues, cups and tournaments, and the international results."""

import io

import pandas as pd
import pytest

from pitchcast.pipeline.matches.clubs import canonical_club
from pitchcast.pipeline.sources.sites import international
from support.leagues import generate_league
from support.sites import NOT_FOUND, fixturedownload_feed

HEADER = "Round Number,Date,Location,Home Team,Away Team,Group,Result\n"
CUP = """1,17/09/2024 19:00,A,B. Dortmund,Paris,Group A,3 - 1
1,18/09/2024 19:00,B,Atleti,Paris FC,Group A,0 - 0
Final,31/05/2025 19:00,C,Paris,Atleti,,2 - 1
"""
WORLD_CUP = """1,11/06/2026 19:00,Mexico City Stadium,Czechia,Mexico,Group A,1 - 2
1,12/06/2026 19:00,Seattle Stadium,USA,Korea Republic,Group B,0 - 0
2,18/06/2026 19:00,Dallas Stadium,Mexico,Korea Republic,Group A,3 - 0
Round of 32,28/06/2026 19:00,Boston Stadium,2A,3D/E/F,,
Round of 32,29/06/2026 19:00,Boston Stadium,USA,3ABCDF,,
Finals,19/07/2026 19:00,Miami Stadium,To be announced,To be announced,,
"""
SHOWN = ["home_team", "away_team", "home_goals", "neutral"]


@pytest.fixture
def serve(sites):
    def call(name, text):
        table = pd.read_csv(io.StringIO(text), dtype=str)
        sites.files[f"/fixturedownload/feed/json/{name}"] = fixturedownload_feed(table)
        page = table.fillna({"Result": "-", "Group": ""}).to_html(index=False)
        sites.files[f"/fixturedownload/results/{name}"] = page.encode()

    return call


@pytest.mark.parametrize(("form", "last_round"), [("feed", "2"), ("page", "Final")])
def test_a_cup_keeps_rounds_and_groups_and_its_final_is_neutral(fetch, serve, form, last_round):
    serve("champions-league-2024", HEADER + CUP)
    arguments = ("fixturedownload", "--league", "UCL", "--seasons", "2024/25")
    outcome = fetch(*arguments, fixturedownload_format=form)
    assert outcome.table[SHOWN].to_numpy().tolist() == [
        ["Dortmund", "Paris SG", 3, False],
        ["Ath Madrid", "Paris FC", 0, False],
        ["Paris SG", "Ath Madrid", 2, True],
    ]
    assert outcome.table["round"].astype(str).tolist() == ["1", "1", last_round]
    assert outcome.table["group"].count() == 2
    assert "incomplete" not in outcome.err


@pytest.mark.parametrize("form", ["feed", "page"])
def test_only_hosts_are_at_home_and_undecided_sides_are_not_teams(fetch, serve, form):
    serve("fifa-world-cup-2026", HEADER + WORLD_CUP)
    arguments = ("fixturedownload", "--league", "FIFA World Cup", "--seasons", "2026")
    outcome = fetch(*arguments, fixturedownload_format=form)
    assert outcome.table[SHOWN].to_numpy().tolist() == [
        ["Mexico", "Czech Republic", 2, False],
        ["United States", "South Korea", 0, False],
        ["Mexico", "South Korea", 3, True],
    ]
    assert set(outcome.table["season"]) == {"2026"}
    assert "past matches with no score" not in outcome.err


def test_each_league_comes_from_the_site_that_has_it(fetch, sites, serve):
    sites.matches = generate_league(seasons=2, clubs=4, first_year=2023, league="D1")
    serve("champions-league-2024", HEADER + CUP)
    arguments = ("--league", "D1", "--league", "UCL", "--seasons", "2023/24..2024/25")
    outcome = fetch("football-data", "fixturedownload", *arguments)
    assert outcome.table["league"].value_counts().to_dict() == {"D1": 24, "UCL": 3}
    assert [path.rpartition("/")[2] for path in sites.requests if "feed" in path] == [
        "bundesliga-2024",
        "champions-league-2023",
        "champions-league-2024",
    ]
    assert "fixturedownload/UCL/2023.json" in outcome.err
    assert fetch("football-data", "fixturedownload", *arguments, "--offline").out == outcome.out


def test_a_cup_is_not_left_out_because_its_site_is_down(fetch, sites):
    sites.intercept = lambda path: path.startswith("/fixturedownload") and (403, {}, b"no")
    arguments = ("--league", "E0", "--league", "UCL", "--seasons", "2017/18")
    sites.matches = generate_league(seasons=1, clubs=4, first_year=2017)
    outcome = fetch("fixturedownload", "football-data", *arguments)
    assert (outcome.status, "UCL/2017.json is not in the store" in outcome.err) == (3, True)


def test_recorded_champions_leagues_join_football_datas_clubs(fetch, sites, serve, real_data):
    for year in (2020, 2022, 2024):
        path = real_data / "recorded-more" / f"fixturedownload_champions-league-{year}_utc.csv"
        serve(f"champions-league-{year}", path.read_text(encoding="utf-8"))
    outcome = fetch("fixturedownload", "--league", "UCL", "--seasons", "2020/21..2024/25")
    table = outcome.table
    assert table.groupby("season").size()[["2020/21", "2024/25"]].tolist() == [125, 189]
    assert table.query("neutral")["home_team"].tolist() == ["Man City", "Paris SG"]
    assert "UCL/2022.json has only" in outcome.err and "2024.json has only" not in outcome.err

    latest = set(table.query("season == '2024/25'")["home_team"])
    for league, entrants in {"D1": 5, "E0": 4, "N1": 2, "P1": 2, "B1": 1, "SC0": 1}.items():
        path = real_data / "football-data" / "2425" / f"{league}.csv"
        clubs = set(pd.read_csv(path, encoding="latin-1")["HomeTeam"])
        assert len(clubs & latest) == entrants, league
        assert set(map(canonical_club, clubs)) == clubs


@pytest.fixture
def published(sites, monkeypatch):
    """A small data set as both the embedded copy and the published one."""
    files = {
        "results.csv": b"date,home_team,away_team,home_score,away_score,tournament,city,country,"
        b"neutral\n2021-06-01,Wales,Peru,1,1,Friendly,Lima,Peru,TRUE\n"
        b"2021-07-01,Peru,Chile,2,0,Copa,Lima,Peru,FALSE\n",
        "shootouts.csv": b"date,home_team,away_team,winner,first_shooter\n"
        b"2021-06-01,Wales,Peru,Peru,",
    }

    def embedded(entry):
        return files[entry.file], international.count_results(entry, files[entry.file])

    monkeypatch.setattr(international, "embedded", embedded)
    sites.files |= {f"/international/{name}": body for name, body in files.items()}
    return files


def test_international_results_are_refreshed_but_never_made_worse(fetch, sites, published):
    path, newer = "/international/results.csv", b"2022-01-01,Chile,Wales,3,0,Friendly,X,Y,FALSE\n"
    sites.intercept = lambda path: NOT_FOUND
    outcome = fetch("international")
    assert len(outcome.table) == 2
    assert "ships with pitchcast, up to 2021-07-01" in outcome.err

    sites.intercept = lambda path: None
    sites.files[path] = whole = published["results.csv"] + newer
    good = fetch("international", refresh_hours=0)
    assert good.table["home_team"].tolist() == ["Wales", "Peru", "Chile"]
    for worse in (whole[:-4], whole[:-15], published["results.csv"], b"<html>Busy", b"a,b\n1,2\n"):
        sites.files[path] = worse
        outcome = fetch("international", refresh_hours=0)
        assert (outcome.out, "could not be refreshed" in outcome.err) == (good.out, True)


def test_the_embedded_international_results_need_no_network(fetch, sites):
    table = fetch("international", "--offline", "--seasons", "2022").table
    world_cup = table.query("league == 'FIFA World Cup'")
    assert (len(world_cup), world_cup["neutral"].sum(), sites.requests) == (64, 61, [])
    final = world_cup.iloc[-1]
    assert final[["home_team", "home_goals", "shootout_winner"]].tolist() == [
        "Argentina",
        3,
        "home",
    ]
