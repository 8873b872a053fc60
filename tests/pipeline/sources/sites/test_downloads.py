import gzip
import os
import re
import socket
import subprocess
import sys
import threading
from collections import Counter
from datetime import UTC, date, datetime, timedelta
from importlib.util import find_spec
from types import SimpleNamespace

import pandas as pd
import pytest

from pitchcast.pipeline import run
from pitchcast.pipeline.matches.schema import CLOSING_ODDS, GOALS, KEYS, ODDS
from pitchcast.pipeline.sources.sites import http
from support.leagues import generate_league
from support.sites import API_KEYS, DROP, FAULTS, NOT_FOUND, SILENCE, football_data_csv

RESULTS = [*KEYS, *GOALS]
STATISTICS = [f"{side}_{name}" for name in API_KEYS for side in ("home", "away")]
ALL = ("--seasons", "2006/07..2009/10")
ONE = ("--seasons", "2008/09")
RUNNING = date.today().year - (date.today().month < 7)


def assert_same(table, expected, columns):
    pd.testing.assert_frame_equal(
        table[columns], expected[columns].reset_index(drop=True), check_dtype=False
    )


def stored(data_dir):
    return sorted(path.name for path in data_dir.rglob("[!.]*.*"))


def running_season(played):
    """This season, with `played` results and the rest still to come."""
    matches = generate_league(seasons=1, clubs=4, first_year=RUNNING)
    today = pd.Timestamp.today().normalize()
    matches["date"] = today + pd.to_timedelta(matches.index, "D") * 2
    matches.loc[: played - 1, "date"] = pd.Timestamp(RUNNING, 7, 1)
    matches.loc[played:, GOALS] = None
    return matches


@pytest.fixture
def pauses(monkeypatch):
    """The client's sleeps, which pass on a clock of its own."""
    slept = []
    clock = SimpleNamespace(sleep=slept.append, monotonic=lambda: sum(slept))
    monkeypatch.setattr(http, "time", clock)
    return slept


def test_premierleague_gives_results_and_statistics_from_both_apis(fetch, sites, league):
    outcome = fetch("premierleague", *ALL)
    assert_same(outcome.table, league, RESULTS + STATISTICS)
    assert {path.split("/")[1] for path in sites.requests} == {"api", "football"}
    assert "terms-and-conditions" in outcome.err
    [agent] = sites.user_agents
    assert agent.startswith("pitchcast/")


def test_a_finished_season_is_downloaded_once(fetch, sites):
    first = fetch("premierleague", "football-data", *ONE)
    sites.requests.clear()
    again = fetch("premierleague", "football-data", *ONE, refresh_hours=0)
    assert (again.out, sites.requests) == (first.out, [])
    assert "terms" not in again.err


def test_a_running_season_is_refreshed_but_not_its_finished_matches(fetch, sites):
    sites.matches = running_season(played=3)
    seasons = ("--seasons", RUNNING)
    table = fetch("premierleague", *seasons).table
    # The site scores the other nine 0-0.
    assert (len(table), table["home_goals"].count()) == (12, 3)

    sites.matches = running_season(played=5)
    assert fetch("premierleague", *seasons).table["home_goals"].count() == 3
    assert fetch("premierleague", *seasons, refresh_hours=0).table["home_goals"].count() == 5
    assert list(Counter(path for path in sites.requests if "stats" in path).values()) == [1] * 5


def test_the_old_api_stands_in_where_the_current_one_has_no_statistics(fetch, sites, league):
    sites.intercept = lambda path: path.startswith("/api/v3") and (200, {}, b"[]")
    assert_same(fetch("premierleague", *ONE).table, league.query("season == '2008/09'"), STATISTICS)


def test_a_match_without_statistics_stays(fetch, sites):
    sites.intercept = lambda path: path == "/api/v3/matches/70/stats" and NOT_FOUND
    table = fetch("premierleague", *ONE).table
    assert (len(table), table["home_shots"].count()) == (30, 29)


@pytest.mark.parametrize("reply", [NOT_FOUND, DROP, (200, {}, b"<html>Access denied</html>")])
def test_without_the_old_api_the_rest_is_kept(fetch, sites, pauses, reply):
    sites.intercept = lambda path: path.startswith("/football/") and reply
    outcome = fetch("premierleague", *ALL)
    assert outcome.status == 3
    assert "--set matches.seasons=2008/09..2009/10" in outcome.err
    assert len(fetch("premierleague", "--seasons", "2008/09..2009/10", "--offline").table) == 60


def test_a_long_download_is_announced_before_it_starts(fetch, sites, pauses):
    sites.intercept = lambda path: DROP
    outcome = fetch("premierleague", "--seasons", "2006/07..2018/19", requests_per_second=4)
    assert outcome.err.index("21 minutes or more") < outcome.err.index("Downloading")


def test_a_killed_download_resumes(fetch, sites, league):
    options = [f"--set=matches.{key}={value}" for key, value in sites.settings.items()]
    command = [sys.executable, "-m", "pitchcast.pipeline.cli", "fetch", "premierleague"]
    process = subprocess.Popen([*command, *ALL, *options], stderr=subprocess.DEVNULL)
    sites.intercept = lambda path: len(sites.requests) == 50 and (process.kill() or DROP)
    assert process.wait(60) != 0
    assert len(sites.requests) == 50

    assert_same(fetch("premierleague", *ALL).table, league, RESULTS + STATISTICS)
    asked = Counter(path for path in sites.requests if "stats" in path)
    assert (len(asked), asked.total()) == (120, 121)


def test_a_damaged_answer_in_the_store_is_fetched_again(fetch, data_dir):
    first = fetch("premierleague", *ONE)
    next(data_dir.rglob("70.json")).write_bytes(b"[{")
    next(data_dir.rglob("2008.csv")).unlink()
    assert fetch("premierleague", *ONE).out == first.out


def test_a_store_that_cannot_be_written_is_named(fetch, data_dir):
    (data_dir / "downloads").write_text("a file is in the way")
    outcome = fetch("football-data", *ONE)
    assert (outcome.status, "PITCHCAST_DATA_DIR" in outcome.err) == (1, True)


def test_a_run_goes_on_with_a_download_that_it_cannot_store(sites, data_dir, tmp_path, caplog):
    (data_dir / "downloads").write_text("a file is in the way")
    matches = sites.settings | {"source": "football-data", "seasons": "2008/09"}
    result = run("goals", out=tmp_path, set={"matches": matches, "stages": ["matches"]})
    assert result.tables["matches_read"]["results"].item() == 30
    assert "PITCHCAST_DATA_DIR" in caplog.text


@pytest.mark.parametrize("form", ["feed", "page"])
def test_fixturedownload_gives_results_and_fixtures(fetch, sites, form):
    sites.matches = matches = running_season(played=3)
    table = fetch("fixturedownload", "--seasons", RUNNING, fixturedownload_format=form).table
    assert_same(table, matches, RESULTS)


def test_fixturedownload_gives_one_clubs_page(fetch, sites):
    sites.matches = generate_league(seasons=1, clubs=4, first_year=2019).replace(
        "E0 Club 00", "Man United"
    )
    table = fetch("fixturedownload", "--seasons", "2019/20", "--club", "Manchester United").table
    assert sites.requests == ["/fixturedownload/results/epl-2019/man-utd"]
    assert (table[["home_team", "away_team"]] == "Man United").any(axis=1).tolist() == [True] * 6


def test_only_fixturedownload_takes_a_club(fetch):
    outcome = fetch("football-data", "--club", "Arsenal")
    assert outcome.status == 2 and "only for the source fixturedownload" in outcome.err


def test_a_club_cannot_steer_an_address(fetch, sites):
    fetch("fixturedownload", "--seasons", "2019/20", "--club", "../../x?y={0}#")
    assert sites.requests == ["/fixturedownload/results/epl-2019/x-y-0"]


def test_football_data_keeps_odds_and_closing_odds_apart(fetch, league):
    assert_same(fetch("football-data", *ALL).table, league, RESULTS + ODDS + CLOSING_ODDS)


def test_football_data_adds_fixtures_and_the_neighbours_that_it_has(fetch, sites):
    above = generate_league(seasons=1, clubs=4, first_year=RUNNING, league="E1").head(2)
    sites.matches = pd.concat([running_season(played=3).assign(league="E2"), above])
    arguments = (
        "football-data",
        "--league",
        "E2",
        "--seasons",
        RUNNING,
        "--neighbours",
        "--fixtures",
    )
    outcome = fetch(*arguments)
    assert outcome.table["league"].value_counts().to_dict() == {"E2": 12, "E1": 2}
    assert outcome.table[ODDS].notna().all(axis=None)
    assert f"football-data/E3/{RUNNING}.csv" in outcome.err

    sites.requests.clear()
    assert (fetch(*arguments).out, sites.requests) == (outcome.out, [])


def test_football_data_has_one_file_for_other_countries(fetch, sites, league):
    sites.matches = league.assign(league="BRA", season=league["date"].dt.year.astype(str))
    table = fetch("football-data", "--league", "BRA", "--seasons", "2007..").table
    assert sites.requests == ["/football-data/new/BRA.csv"]
    assert (set(table["league"]), table["season"].min()) == ({"BRA"}, "2007")


def test_an_open_span_does_without_a_season_that_is_not_out_yet(fetch, sites):
    sites.matches = generate_league(seasons=1, clubs=4, first_year=RUNNING - 1)
    outcome = fetch("football-data", "--seasons", f"{RUNNING - 1}..")
    assert (len(outcome.table), f"E0/{RUNNING}.csv" in outcome.err) == (12, True)


def season_file(**changes):
    return football_data_csv(generate_league(**{"seasons": 1, "clubs": 4} | changes)).encode()


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ((301, {"Location": "EC.csv"}, b""), "redirects to another file"),
        ((302, {"Location": "E0.csv"}, b""), "in a circle"),
        ((300, {}, b"<html>Multiple Choices</html>"), "answered 300"),
        ((403, {}, b"no"), "answered 403"),
        ((200, {}, b"<!DOCTYPE HTML><p>Not here"), "a web page"),
        ((200, {}, b"Sorry, we are closed"), "not a table of matches"),
        ((200, {}, season_file(league="EC", first_year=2008)), "'EC', not E0"),
        ((200, {}, season_file(first_year=2015)), "no matches of that season"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(b"0" * 21_000_000, 1)), "limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_wrong_file_is_an_error_and_is_not_stored(fetch, sites, data_dir, reply, reason):
    sites.intercept = lambda path: reply
    outcome = fetch("football-data", *ONE)
    assert (outcome.status, stored(data_dir)) == (3, [])
    assert reason in outcome.err
    assert set(sites.requests) == {"/football-data/mmz4281/0809/E0.csv"}


def test_a_redirect_to_the_same_file_is_followed(fetch, sites):
    sites.intercept = lambda path: (
        len(sites.requests) == 1 and (302, {"Location": sites.url + path}, b"")
    )
    assert len(fetch("football-data", *ONE).table) == 30


def test_endless_paging_is_an_error(fetch, sites):
    page = b'{"pagination": {"_next": "again"}, "data": []}'
    sites.intercept = lambda path: (200, {}, page)
    assert "more than 100 pages" in fetch("premierleague", *ONE).err


def test_each_kind_of_fault_is_retried_with_growing_pauses(fetch, sites, pauses):
    faults = iter(FAULTS)
    sites.intercept = lambda path: next(faults, None)
    assert len(fetch("football-data", *ONE).table) == 30
    waits = [pause for pause in pauses if pause > 0.001]
    assert waits == [0.125 * 2**retry for retry in range(4)]


def test_retry_after_is_honoured(fetch, sites, pauses):
    sites.intercept = lambda path: len(sites.requests) == 2 and (429, {"Retry-After": 45}, b"")
    assert fetch("football-data", *ALL).status == 0
    assert 45 in pauses


def test_requests_are_spaced_by_the_rate(fetch, sites, pauses):
    fetch("football-data", *ALL, requests_per_second=4)
    assert sum(pauses) == pytest.approx(0.25 * (len(sites.requests) - 1))


@pytest.mark.parametrize("reply", [DROP, (503, {"Retry-After": 3600}, b""), (429, {}, b"")])
def test_an_unreachable_site_gives_status_3_and_two_ways_forward(fetch, sites, pauses, reply):
    sites.intercept = lambda path: reply
    outcome = fetch("premierleague", *ALL, patience_seconds=6)
    assert outcome.status == 3
    assert "--matches" in outcome.err and "pitchcast run quickstart" in outcome.err
    assert sum(pauses) < 8


def test_a_silent_site_times_out(fetch, sites):
    sites.intercept = lambda path: SILENCE
    outcome = fetch("football-data", *ONE, patience_seconds=0.2)
    assert (outcome.status, "did not answer in time" in outcome.err) == (3, True)


def test_a_name_lookup_that_hangs_is_not_waited_for(fetch, monkeypatch):
    released, answered = threading.Event(), threading.Event()

    def hang(*_):
        released.wait(30)
        answered.set()
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", hang)
    outcome = fetch("football-data", *ONE, patience_seconds=0.2)
    assert not answered.is_set()
    released.set()
    assert (outcome.status, "did not answer in time" in outcome.err) == (3, True)


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [
        (
            "REQUESTS_CA_BUNDLE",
            "absent.pem",
            "CA bundle that does not exist. REQUESTS_CA_BUNDLE is",
        ),
        ("CURL_CA_BUNDLE", __file__, "CA bundle that holds no certificates. CURL_CA_BUNDLE is"),
        ("https_proxy", "socks5://me:secret@ADDRESS", "pip install PySocks"),
        ("https_proxy", "gopher://me:secret@ADDRESS", "proxy whose address is not valid"),
        ("https_proxy", "http://me:secret@ADDRESS", "a proxy that failed"),
    ],
)
def test_a_fault_in_certificates_or_proxy_is_named(
    fetch, sites, pauses, monkeypatch, variable, value, cause
):
    if "socks" in value and find_spec("socks"):
        pytest.skip("PySocks is installed")
    for name in [name for name in os.environ if re.search("_proxy$|_ca_bundle$", name.lower())]:
        monkeypatch.delenv(name)
    address = sites.url.removeprefix("http://")
    monkeypatch.setenv(variable, value.replace("ADDRESS", address))
    outcome = fetch("football-data", *ONE, football_data_url=f"https://{address}")
    assert outcome.status == 3
    assert cause in outcome.err and "secret" not in outcome.err


def test_a_failed_refresh_goes_on_and_gives_the_age(fetch, sites, data_dir, pauses):
    sites.matches = running_season(played=3)
    arguments = ("football-data", "--seasons", RUNNING)
    first = fetch(*arguments)
    next(data_dir.rglob("*.checked")).write_text(
        (datetime.now(UTC) - timedelta(days=9)).isoformat()
    )
    sites.intercept = lambda path: DROP
    outcome = fetch(*arguments)
    assert (outcome.status, outcome.out) == (0, first.out)
    assert "9 days old" in outcome.err


def test_offline_uses_only_the_store(fetch, sites):
    assert fetch("football-data", *ONE, "--offline").status == 3
    assert sites.requests == []
    assert fetch("football-data", *ONE).out == fetch("football-data", *ONE, "--offline").out


def test_local_is_the_store_or_else_the_embedded_results(fetch, sites):
    assert len(fetch("local").table) == 4560
    assert "pitchcast fetch football-data --league D1" in fetch("local", "--league", "D1").err
    fetch("football-data", *ONE)
    fetch("premierleague", "--seasons", "2009/10")
    sites.requests.clear()
    assert (len(fetch("local").table), sites.requests) == (60, [])


def test_a_store_of_format_1_stays_readable(fetch, data_dir):
    folder = data_dir / "downloads" / "v1" / "premierleague" / "E0"
    folder.mkdir(parents=True)
    (folder / "2008.csv").write_text(
        "date,home_team,away_team,home_goals,away_goals\n2008-08-16,Hull City,Fulham,7,6\n"
    )
    (folder / ".2008.csv.checked").write_text("2020-01-01T00:00:00+00:00")
    assert fetch("premierleague", *ONE, "--offline").out.endswith(
        "E0,2008/09,2008-08-16,Hull,Fulham,7,6,False\n"
    )


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (("premierleague", "--league", "D1"), "matches.source=football-data"),
        (("football-data", "--league", "JAP"), "Did you mean 'JPN'"),
        (("football-data", "--seasons", "1980/81"), "from 1993"),
        (("footballdata",), "Did you mean 'football-data'"),
        ((), "Name a source"),
    ],
)
def test_what_no_site_has_is_refused_before_any_request(fetch, sites, arguments, advice):
    outcome = fetch(*arguments)
    assert (outcome.status, sites.requests) == (2, [])
    assert advice in outcome.err
