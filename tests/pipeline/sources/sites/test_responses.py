"""The parsers of premierleague.com's answers, on recordings and on damaged copies."""

import json
from contextlib import suppress
from datetime import date

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pitchcast.pipeline.errors import UnreachableError
from pitchcast.pipeline.sources import read_matches
from pitchcast.pipeline.sources.sites import premierleague_responses as responses
from support.sites import Sites


@pytest.fixture
def recorded(real_data):
    return lambda pattern: next((real_data / "recorded").glob(pattern)).read_bytes()


def dumped(value):
    return json.dumps(value).encode()


@pytest.mark.parametrize(
    ("name", "listed"),
    [("2023_mw01", 10), ("2025_mw01", 10), ("mw31", 9), ("mw33", 13), ("mw39", 0), ("page1", 5)],
)
def test_only_full_time_is_a_result(recorded, name, listed):
    body = recorded(f"pl-sdp_matches*{name}*")
    matches, cursor = responses.parse_matches(body)
    assert len(matches) == listed
    assert sum(match.goals is not None for match in matches) == body.count(b'"FullTime"')
    assert (cursor is not None) == (name == "page1")


def test_a_match_about_to_start_is_not_a_draw(recorded):
    page = {"pagination": {}, "data": [json.loads(recorded("pl-sdp_match_2645228*"))]}
    [match], _ = responses.parse_matches(dumped(page))
    assert (match.goals, match.day) == (None, date(2026, 9, 13))


def test_a_recorded_season_agrees_with_football_data(recorded, real_data, tmp_path):
    weeks = json.loads(recorded("pl-sdp_matches_2024_all*"))["matchweeks"]
    rows = [
        (match.day, match.home_team, match.away_team, *match.goals)
        for week in weeks
        for match in responses.parse_matches(dumped(week["data"]))[0]
    ]
    columns = ["date", "home_team", "away_team", "home_goals", "away_goals"]
    pd.DataFrame(rows, columns=columns).to_csv(tmp_path / "api.csv")
    expected = read_matches(real_data / "football-data/2425/E0.csv").matches
    assert read_matches(tmp_path / "api.csv").matches[columns].equals(expected[columns])


def test_recorded_statistics(recorded):
    away_first = responses.parse_statistics(recorded("pl-sdp_stats_2367538*"))
    assert away_first["away_possession"] > away_first["home_possession"]
    assert (away_first["home_red_cards"], "home_xg" in away_first) == (1, False)
    assert (
        responses.parse_statistics(recorded("pl-sdp_stats_2444579*"))["away_shots_on_target"] == 0
    )
    assert len(responses.parse_statistics(recorded("pl-sdp_stats_2561903*"))) == 20


def test_recordings_of_the_old_api(recorded):
    matches, pages = responses.parse_old_matches(recorded("pl-legacy_fixtures*"))
    assert (repr(matches[0].id), matches[0].day, pages) == ("128943", date(2026, 9, 6), 6598)
    assert responses.parse_old_seasons(recorded("pl-legacy_compseasons*"))[2026] == 841

    statistics = responses.parse_old_statistics(recorded("pl-legacy_stats-match*"))
    assert statistics["home_possession"] + statistics["away_possession"] == pytest.approx(100)
    assert (statistics["away_red_cards"], len(statistics)) == (0, 18)

    # These come from addresses that we never ask, but hold the same objects.
    fixture = json.loads(recorded("pl-legacy_fixture-textstream*"))["fixture"]
    page = {"pageInfo": {"numPages": 1}, "content": [fixture]}
    assert responses.parse_old_matches(dumped(page))[0][0].day == date(2021, 5, 23)
    season = json.loads(recorded("pl-legacy_gameweeks*"))["compSeason"]
    assert responses.parse_old_seasons(dumped({"content": [season]})) == {2021: 418}


@pytest.mark.parametrize(
    "name", ["sdp_error-404", "sdp_competition-details", "legacy_competitions"]
)
def test_other_recorded_bodies_are_not_taken_for_matches(recorded, name):
    for parse in (responses.parse_matches, responses.parse_statistics, responses.parse_old_matches):
        with pytest.raises(UnreachableError, match="is not a"):
            parse(recorded(f"pl-{name}*"))


def test_absent_counts_are_zero_only_where_statistics_were_recorded():
    sides = [{"side": "Away", "stats": {"totalPass": 300.0}}, {"side": "Home", "stats": {}}]
    statistics = responses.parse_statistics(dumped(sides))
    assert (statistics["away_shots"], statistics["away_passes"]) == (0, 300)
    assert not {"away_possession", "away_touches", "away_xg", "home_shots"} & statistics.keys()


ROUTES = {
    "/api/v2/matches": responses.parse_matches,
    "/api/v3/matches/0/stats": responses.parse_statistics,
    "/football/competitions/1/compseasons": responses.parse_old_seasons,
    "/football/fixtures": responses.parse_old_matches,
    "/football/stats/match/0": responses.parse_old_statistics,
}
QUERY = {"season": "2008", "competition": "8", "compSeasons": "15", "page": "0", "pageSize": "2"}
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=3,
)


@pytest.fixture(scope="module")
def answers(league):
    with Sites(league) as sites:
        return {path: sites.answer(path, QUERY)[2] for path in ROUTES}


@pytest.mark.parametrize("path", ROUTES)
@given(data=st.data())
def test_a_damaged_answer_is_parsed_or_refused(answers, path, data):
    def damaged(value):
        if not value or not isinstance(value, list | dict) or data.draw(st.integers(0, 7)) == 7:
            return data.draw(JSON)
        key = data.draw(
            st.sampled_from(list(value if isinstance(value, dict) else range(len(value))))
        )
        value[key] = damaged(value[key])
        return value

    assert ROUTES[path](answers[path])
    with suppress(UnreachableError):
        ROUTES[path](dumped(damaged(json.loads(answers[path]))))
