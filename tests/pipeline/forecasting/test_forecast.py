from datetime import date

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss

from pitchcast.models.outcomes import PROBABILITIES
from pitchcast.pipeline import PitchcastError, run
from support.leagues import generate_league

STAGES = ["matches", "schedule", "features", "split", "stack", "forecast", "simulate", "ledger"]
KEYS = ["league", "season", "date", "home_team", "away_team"]


@pytest.fixture
def forecast(tmp_path):
    def call(matches, as_of=None, **settings):
        matches.to_csv(path := tmp_path / "matches.csv", index=False)
        settings = {"workers": 1, "stages": STAGES, "season.simulations": 2000} | settings
        return run("forecast", matches=path, out=tmp_path / "out", as_of=as_of, set=settings).tables

    return call


@pytest.fixture
def day(league):
    """The first day of the last season's 14th round, with 25 matches to come."""
    return league["date"][425]


@pytest.fixture
def running(league, day):
    """The league moved in time, so that its last 25 matches are tomorrow or later."""
    shift = pd.Timestamp(date.today()) + pd.Timedelta(days=1) - day
    years = league["season"].str[:4].astype(int) + (league["date"][360] + shift).year - 2018
    seasons = years.astype(str) + "/" + ((years + 1) % 100).astype(str).str.zfill(2)
    moved = league.assign(date=league["date"] + shift, season=seasons)
    return pd.concat([moved[:425], moved.loc[425:, KEYS]])


def test_markets_and_season_odds_agree_with_the_probabilities(forecast, league, day):
    tables = forecast(league, day, **{"season.simulations": 20_000})
    fixtures, season = tables["forecast"], tables["season"].set_index("team")
    assert len(fixtures) == 25
    np.testing.assert_allclose(fixtures[PROBABILITIES].sum(axis=1), 1)
    np.testing.assert_allclose(fixtures["fair_draw"] * fixtures["p_draw"], 1)
    assert fixtures.eval("p_home_minus_1_5 < p_home < p_home + p_draw < p_home_plus_1_5").all()
    assert fixtures.eval("p_over_1_5 > p_over_2_5 > p_over_3_5").all()
    assert fixtures.eval("p_both_score < p_over_1_5").all()
    lean, margin = (
        fixtures.eval("p_home - p_away"),
        fixtures.eval("home_expected_goals - away_expected_goals"),
    )
    assert np.corrcoef(lean, margin)[0, 1] > 0.98

    places = season.filter(like="position_")
    np.testing.assert_allclose([*places.sum(), *places.sum(axis=1)], 1)
    assert season[["p_title", "p_top4", "p_relegation"]].sum().tolist() == pytest.approx([1, 4, 3])
    to_come = sum(
        (3 * fixtures[f"p_{side}"] + fixtures["p_draw"])
        .groupby(fixtures[f"{side}_team"])
        .sum()
        .reindex(season.index, fill_value=0)
        for side in ("home", "away")
    )
    np.testing.assert_allclose(season["expected_points"], season["points"] + to_come, atol=0.1)


def test_without_a_list_the_remaining_pairings_are_used(forecast, league, day):
    fixtures = forecast(league[:425], day)["forecast"]
    pairs = ["home_team", "away_team"]
    assert sorted(fixtures[pairs].to_numpy().tolist()) == sorted(
        league[425:][pairs].to_numpy().tolist()
    )
    assert fixtures["date"].isna().all()
    assert len(forecast(league[:425], day, **{"season.rounds": 4})["forecast"]) == 25 + 90


def test_deductions_what_ifs_and_places_are_settings(forecast, league, day):
    home, away = league.loc[449, ["home_team", "away_team"]]
    before = forecast(league, day)["season"].set_index("team")
    what_if = [{"home_team": home, "away_team": away, "home_goals": 2, "away_goals": 0}]
    rules = {
        "deductions": {away: 50, away.lower(): 10},
        "what_if": what_if,
        "relegation_places": 1,
        "top_places": 2,
    }
    after = forecast(league, day, season=rules)["season"].set_index("team")
    assert (after["points"] - before["points"])[[home, away]].tolist() == [3, -60]
    assert after.loc[away, "p_relegation"] == after["p_relegation"].sum() == 1
    assert after["p_top"].sum() == pytest.approx(2)
    with pytest.raises(
        PitchcastError, match=r"season.deductions: 'E0 Clbu 01' has no matches in 2018/19"
    ):
        forecast(league, day, season={"deductions": {"E0 Clbu 01": 3}})
    with pytest.raises(PitchcastError, match="found -6"):
        forecast(league, day, season={"deductions": {away: -6}})


def test_an_unknown_format_needs_a_list_and_a_finished_season_is_explained(forecast, league, day):
    mexican = league.assign(league="MEX")
    with pytest.raises(PitchcastError, match=r"not one of the shipped ones.*`competitions`"):
        forecast(mexican[:425], day, league="MEX")
    partly_listed = forecast(mexican[:430], day, league="MEX")
    assert (len(partly_listed["forecast"]), "season" in partly_listed) == (5, False)
    assert "season" in forecast(mexican, day, league="MEX", **{"season.rounds": 2})
    with pytest.raises(PitchcastError, match="2018/19 ended on"):
        forecast(league)


def extra_match(league, home, away, days_later=7, **goals):
    last = league.iloc[-1]
    date = last["date"] + pd.Timedelta(days=days_later)
    row = dict(zip(KEYS, (last["league"], last["season"], date, home, away), strict=True))
    return pd.concat([league, pd.DataFrame([row | goals])], ignore_index=True)


def test_play_offs_are_no_part_of_the_season(forecast, league, day, caplog):
    home, away = league.loc[449, ["home_team", "away_team"]]
    matches = extra_match(league, home, "Challenger", home_goals=0, away_goals=9)
    matches = extra_match(matches, home, away, home_goals=1, away_goals=0)
    with_play_offs, without = forecast(matches, day), forecast(league, day)
    for name in ("forecast", "season"):
        pd.testing.assert_frame_equal(with_play_offs[name], without[name])
    assert "too few matches to belong to the league: Challenger." in caplog.text


@pytest.mark.parametrize("known", [370, 425])
def test_a_misspelt_club_in_a_list_does_not_join_the_league(forecast, league, known):
    home, away = league.loc[449, ["home_team", "away_team"]]
    with pytest.raises(PitchcastError, match=f"would be an extra club.*Did you mean '{home}'"):
        forecast(extra_match(league[:known], f"{home}x", away, 30), league["date"][known])


def test_old_data_get_a_warning(forecast, league, caplog):
    forecast(league[:425])
    assert "may have been played" in caplog.text


def test_a_league_with_nothing_left_is_skipped_among_several(forecast, league, day, caplog):
    both = pd.concat([league[:425], generate_league(league="D1", seasons=4)])
    tables = forecast(both, day, league=["D1", "E0"])
    assert set(tables["forecast"]["league"]) == set(tables["season"]["league"]) == {"E0"}
    assert "Skipped: D1 2017/18 ended on" in caplog.text


def test_intervals_for_final_points_cover_in_a_generated_league(tmp_path):
    settings = {"workers": 1, "stages": ["matches", "features", "split", "coverage"]}
    matches = generate_league(seasons=9, clubs=14)
    tables = run("coverage", matches=matches, out=tmp_path, set=settings).tables
    overall = tables["coverage"].iloc[0]
    assert overall["club_seasons"] == 6 * 14 * 4
    assert overall[["inside_50%", "inside_80%", "inside_90%"]].tolist() == pytest.approx(
        [0.5, 0.8, 0.9], abs=0.1
    )
    title = tables["past_seasons"].query("played == '50%'")
    scores = tables["zone_scores"].set_index(["zone", "season_played"]).loc["title", "50%"]
    assert scores["brier"] == pytest.approx(brier_score_loss(title["is_title"], title["p_title"]))
    assert scores["brier_of_even_chances"] == pytest.approx(13 / 14**2)


def test_coverage_scores_the_odds_that_a_run_gave_on_that_morning(forecast, league, tmp_path):
    stages = ["matches", "features", "split", "stack", "coverage"]
    settings = {"workers": 1, "split.test": "2018/19", "stages": stages}
    past = run("coverage", matches=league, out=tmp_path / "past", set=settings).tables
    halfway = past["past_seasons"].query("played == '50%'").set_index("team")
    then = forecast(league, league["date"][405], **{"season.simulations": 4000})["season"]
    for zone in ("p_title", "p_relegation"):
        np.testing.assert_allclose(halfway.loc[then["team"], zone], then[zone], atol=0.002)


def test_predict_says_which_data_it_used_and_suggests_a_club(command):
    status, output, _ = command("predict", "arsenal", "Spurs", "--set", "workers=1")
    assert status == 0
    assert output.startswith("Data: the embedded results, with E0 results up to 2026-05-24.")
    assert "Arsenal v Tottenham" in output
    status, output, error = command("predict", "Chelsea", "Fulham", "--set", "workers=1")
    assert (status, error, "Fulham win" in output) == (0, "", True)
    status, output, error = command("predict", "Arsnal", "Chelsea")
    assert (status, output, "Did you mean 'Arsenal'?" in error) == (2, "", True)


def test_predict_for_a_past_day_agrees_with_the_forecast_of_that_morning(
    command, forecast, league, league_csv, day
):
    expected = forecast(league, day)["forecast"].iloc[0]
    options = ("--date", day.date(), "--matches", league_csv, "--set", "workers=1", "--out", "one")
    assert command("predict", expected["home_team"], expected["away_team"], *options)[0] == 0
    answer = pd.read_csv("one/forecast.csv").iloc[0]
    assert answer[PROBABILITIES].tolist() == pytest.approx(
        expected[PROBABILITIES].tolist(), abs=1e-5
    )


def test_predict_refuses_a_study_and_a_runs_folder(command, forecast, league, day, tmp_path):
    forecast(league, day)
    before = (tmp_path / "out" / "forecast.csv").read_bytes()
    for options, expected in (
        (("--config", "goals"), "has no base_learners"),
        (("--out", tmp_path / "out"), "holds the output of a run"),
    ):
        status, _, error = command("predict", "Arsenal", "Chelsea", *options)
        assert (status, expected in error) == (2, True)
    assert (tmp_path / "out" / "forecast.csv").read_bytes() == before


def test_a_cup_follows_its_results_and_learns_from_the_league(forecast, league):
    teams = sorted({*league["home_team"][-20:]})[:4]
    first_tie = extra_match(league, teams[0], teams[3], home_goals=0, away_goals=1)
    first_tie.loc[450, "league"] = "Village Cup"
    stages = {"semi_finals": {"teams": teams, "draw": True}, "final": {"neutral": True}}
    settings = {
        "season.competition": "village cup",
        "competitions": {"Village Cup": {"stages": stages}},
    }
    tables = forecast(first_tie, league="all", **settings)
    reaches = tables["tournament"].set_index("team")["p_final"][teams]
    assert reaches.iloc[[0, 3]].tolist() == [0, 1]
    assert reaches.sum() == pytest.approx(2)
