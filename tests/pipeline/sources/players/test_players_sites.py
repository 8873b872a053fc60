import json
from datetime import date

import pandas as pd
import pytest

from pitchcast.pipeline.config.players import PlayersSettings
from pitchcast.pipeline.config.sources import MatchesSettings
from pitchcast.pipeline.execution.cache import Cache
from pitchcast.pipeline.sources.players.collection import collect_players
from pitchcast.pipeline.sources.players.schema import AFTER, EARLY, KEY, players_table
from support.players import archive_files, league_with_players, lineups_json, unplayed_from
from support.sites import Sites

ALL_MATCHES, ALL_PLAYERS = league_with_players(seasons=1, clubs=4, first_year=2023)
TODAY = ALL_MATCHES["date"].unique()[7]
MATCHES = unplayed_from(ALL_MATCHES, TODAY)
PLAYERS = ALL_PLAYERS[ALL_PLAYERS["date"] <= TODAY]
HISTORY = "/vaastav/Fantasy-Premier-League/master/data"


@pytest.fixture
def sites():
    with Sites(MATCHES) as running:
        running.files = {}
        running.intercept = lambda path: path in running.files and (200, {}, running.files[path])
        yield running


def collect(sites, source, seasons="2023/24", matches=MATCHES, as_of=None, **reading):
    settings = PlayersSettings(source=source, seasons=seasons, archives_url=sites.url)
    reading = MatchesSettings(**sites.settings | reading)
    cache = Cache(enabled=False)
    data = collect_players(settings, reading, matches, "lineups", cache=cache, as_of=as_of)
    return data.table, data.notes


def test_the_daily_archive_completes_the_other_and_both_are_stored(sites):
    sites.files = archive_files(PLAYERS, 2023, rounds_in_history=2)
    table, notes = collect(sites, "archives")
    expected = players_table(PLAYERS).sort_values(KEY, ignore_index=True)
    assert not notes
    pd.testing.assert_frame_equal(table[[*KEY, "name", *EARLY]], expected[[*KEY, "name", *EARLY]])
    is_over = expected["date"] < TODAY - pd.Timedelta(days=1)
    outcomes = [*AFTER, "started"]
    pd.testing.assert_frame_equal(
        table.loc[is_over, outcomes].fillna(0), expected.loc[is_over, outcomes]
    )

    sites.requests.clear()
    for reading in ({}, {"offline": True}):
        pd.testing.assert_frame_equal(collect(sites, "archives", **reading)[0], table)
    assert not sites.requests


def test_a_running_season_is_refreshed_and_a_bad_answer_replaces_nothing(sites, monkeypatch):
    monkeypatch.setattr("pitchcast.pipeline.sources.sites.store.is_over", lambda *_: False)
    sites.files = archive_files(PLAYERS, 2023, rounds_in_history=3)
    table, _ = collect(sites, "archives")
    sites.requests.clear()
    sites.files = dict.fromkeys(sites.files, b"<html>Rate limit</html>")
    again, notes = collect(sites, "archives", refresh_hours=0)
    pd.testing.assert_frame_equal(again, table)
    assert notes[0].reason == "players that could not be had"
    asked = {path.rpartition("/")[2] for path in sites.requests}
    assert {"gw3.csv", "4.json.xz"} <= asked
    assert not {"gw2.csv", "3.json.xz"} & asked


def test_archives_that_are_down_leave_no_players_and_say_so(sites):
    sites.intercept = lambda path: (503, {}, b"")
    table, notes = collect(sites, "archives", patience_seconds=0.05)
    assert table.empty
    assert "answered 503" in notes[0].examples[0]
    assert len(set(sites.requests)) == 1


def test_only_todays_line_ups_are_asked_for(sites):
    today = PLAYERS[PLAYERS["date"] == TODAY]
    sites.intercept = lambda path: path.endswith("/lineups") and (200, {}, lineups_json(today))
    table, _ = collect(sites, "premierleague", as_of=TODAY.date())
    expected = players_table(today).sort_values(KEY, ignore_index=True)
    pd.testing.assert_frame_equal(table[[*KEY, "started"]], expected[[*KEY, "started"]])
    assert sum(path.endswith("/lineups") for path in sites.requests) == 1

    sites.intercept = lambda path: path.endswith("/lineups") and (200, {}, b"[]")
    stored, notes = collect(sites, "premierleague", as_of=TODAY.date())
    pd.testing.assert_frame_equal(stored, table)
    assert notes[0].reason == "line-ups that could not be had"


@pytest.mark.parametrize(("sample", "starters"), [("2645215", 22), ("2645225_not-announced", 0)])
def test_recorded_line_ups(sites, real_data, sample, starters):
    body = (real_data / "recorded-more" / f"pl-sdp_lineups_{sample}.json").read_bytes()
    sites.intercept = lambda path: path.endswith("/lineups") and (200, {}, body)
    table, notes = collect(sites, "premierleague", as_of=TODAY.date())
    assert not notes
    lines = json.loads(body)["home_team"]["formation"].get("lineup", [])
    assert table["started"].sum() == starters
    assert {id for line in lines for id in line} <= set(table.loc[table["started"] == 1, "player"])


@pytest.mark.parametrize("season", ["2016-17", "2020-21", "2025-26"])
def test_recorded_archives(sites, real_data, season):
    folder = real_data / "recorded-more"
    samples = {
        f"{season}/gws/gw1.csv": f"{season}_gw1_one-fixture",
        f"{season}/players_raw.csv": f"{season}_players_raw_trimmed",
        f"{season}/teams.csv": f"{season}_teams",
        "master_team_list.csv": "master_team_list",
    }
    paths = {f"{HISTORY}/{path}": folder / f"vaastav_{name}.csv" for path, name in samples.items()}
    sites.files = {path: file.read_bytes() for path, file in paths.items() if file.exists()}
    table, notes = collect(sites, "archives", seasons=season)
    assert not notes
    if season == "2025-26":
        assert table.groupby("team")["started"].sum().to_dict() == {
            "Brentford": 11,
            "Nott'm Forest": 11,
        }
        return
    known = pd.read_parquet(real_data / "epl-players.parquet")
    known = known[(known["date"] == table["date"][0].date()) & known["team"].isin(table["team"])]
    expected = players_table(known).sort_values(KEY, ignore_index=True)
    same = [*KEY, "home_team", "away_team", "position", *EARLY, "minutes", "red_cards"]
    pd.testing.assert_frame_equal(table[same], expected[same])
    assert "Abdoulaye Doucouré" in set(table["name"])


def test_a_recorded_file_of_one_player(sites, real_data):
    own = (real_data / "recorded-more" / "kz4killua_2025_elements_1.csv").read_bytes()
    rows = pd.read_csv(real_data / "recorded-more" / "kz4killua_2025_elements_1.csv")
    opponent = rows.assign(element=2, was_home=~rows["was_home"], opponent_team=1)
    snapshot = json.loads(
        (real_data / "recorded-more/fpl_bootstrap-static_2026-08-22.json").read_bytes()
    )
    snapshot["elements"] = [one | {"minutes": 90} for one in snapshot["elements"][:2]]
    daily = "/kz4killua/fpl-data/main/data/fpl/2025"
    sites.files = {
        f"{daily}/static/2.json.xz": json.dumps(snapshot).encode(),
        f"{daily}/elements/1.csv": own,
        f"{daily}/elements/2.csv": opponent.to_csv().encode(),
    }
    table, _ = collect(sites, "archives", seasons="2025/26")
    raya = table[table["player"] == "154561"]
    assert set(raya["team"]) == {"Arsenal"}
    assert raya["date"].iloc[0].date() == date(2025, 8, 17)
    assert raya["minutes"].sum() == rows["minutes"].sum()
