"""Formats played out, against what can be worked out by hand."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy.stats import skellam

from pitchcast.pipeline.errors import NothingToForecastError, SettingError
from support.competitions import forecast_of, results, schedule_of
from support.leagues import generate_league, rounds

WARM_UP = results("A00B", league="Friendly").assign(date=pd.Timestamp("2019-01-01"))


def cup(text, rules, as_of=None, **config):
    matches = pd.concat([WARM_UP, results(text)], ignore_index=True)
    return schedule_of(matches, as_of=as_of, competitions={"Cup": yaml.safe_load(rules)}, **config)


def fixtures_of(schedule):
    coming = schedule.season[schedule.season["home_goals"].isna()]
    return sorted(coming["home_team"] + coming["away_team"])


@pytest.mark.parametrize(
    ("played", "deciders", "winner"),
    [
        ("B21A A20B", "[penalties]", "A"),
        ("B21A A10B", "[away_goals]", "A"),
        ("B10A A21B", "[away_goals]", "B"),
    ],
)
def test_a_finished_tie_has_one_winner(played, deciders, winner):
    schedule = cup(played, f"stages: {{final: {{ties: A v B, legs: 2, deciders: {deciders}}}}}")
    assert forecast_of(schedule).chances["p_title"].to_dict() == {"A": 0, "B": 0} | {winner: 1}


def test_a_first_leg_counts_and_extra_time_is_at_the_second_legs_ground():
    schedule = cup("B10A", "stages: {final: {ties: A v B, legs: 2}}")
    assert fixtures_of(schedule) == ["AB"]
    home, away = np.exp(0.26 + np.array([0.4, -0.4]) * np.exp(0.01)) / 3
    in_extra_time = skellam.sf(0, home, away) + skellam.pmf(0, home, away) / 2
    by_one = 0.375 * skellam.pmf(1, 1.3, 1.3) / skellam.sf(0, 1.3, 1.3)
    expected = 0.375 - by_one + by_one * in_extra_time
    chance = forecast_of(schedule, 40_000, advantage=0.8).chances.loc["A", "p_title"]
    assert chance == pytest.approx(expected, abs=0.01)


def test_on_neutral_ground_only_the_host_is_favoured():
    stages = "stages: {semis: {teams: [A, B, C, D], draw: true}, final: {}}"

    def chances(rules):
        return forecast_of(cup("", f"{{{stages}, {rules}}}"), 20_000, 0.8).chances["p_title"]

    np.testing.assert_allclose(chances("neutral: true"), 0.25, atol=0.012)
    hosted = chances("neutral: true, hosts: D")
    assert hosted["D"] > 0.45
    np.testing.assert_allclose(hosted[:3], (1 - hosted["D"]) / 3, atol=0.012)


def test_a_listed_draw_is_respected_and_a_shoot_outs_winner_is_the_side_that_plays_on():
    rules = "stages: {semis: {teams: [A, B, C, D], draw: true}, final: {}}"
    chances = forecast_of(cup("A..C B..D", rules)).chances["p_final"]
    assert chances["A"] + chances["C"] == pytest.approx(1)
    assert "who went through: A v C." in cup("A11C B10D", rules).notes[-1]
    chances = forecast_of(cup("A11C B10D C00B", rules, as_of="2020-01-03")).chances["p_final"]
    assert chances.to_dict() == {"A": 0, "B": 1, "C": 1, "D": 0}


def test_a_team_with_a_bye_joins_later():
    schedule = cup("", "stages: {first: {ties: A v B}, final: {ties: C v first}}")
    assert fixtures_of(schedule) == ["AB"]
    assert forecast_of(schedule).chances["p_final"].tolist() == pytest.approx(
        [0.5, 0.5, 1], abs=0.04
    )


SPLIT = """
stages:
  league: {meetings: 1}
  top: {teams: 1-2, meetings: 1, carry: %s}
  bottom: {teams: 3-4, meetings: 1, carry: all}
zones: {top2: 1-2}
"""
REGULAR = "A10B A10C A10D B10C B00D C10D"


@pytest.mark.parametrize(
    ("carry", "points", "order"),
    [("all", [9, 7], "ABCD"), ("half_up", [5, 5], "BACD"), ("half_down", [5, 4], "BACD")],
)
def test_a_split_carries_points_and_nobody_crosses_it(carry, points, order):
    """A has 9 points, B 4 and C 3. If halves are level, the one that was rounded up is behind."""
    standings = forecast_of(cup(f"{REGULAR} B10A C..D", SPLIT % carry)).standings
    assert ("".join(standings["team"]), standings["points"][:2].tolist()) == (order, points)
    chances = forecast_of(cup(REGULAR, SPLIT % carry)).chances["p_top2"]
    assert chances.tolist() == [1, 1, 0, 0]


def test_pairings_after_a_split_are_hidden_until_it_and_then_overrule_the_table():
    """C is third on results, but the later matches show that D went into the top three."""
    regular = " ".join(f"{home}10{away}" for home, away in combinations("ABCDEF", 2))
    season = f"{regular} A00B A00D B00D C00E C00F E00F"
    rules = SPLIT.replace("1-2", "1-3").replace("3-4", "4-6").replace("top2", "top3") % "all"
    assert fixtures_of(cup(season, rules, as_of="2020-01-15")) == ["EF"]
    after = cup(season, rules, as_of="2020-01-16")
    assert fixtures_of(after) == ["AB", "AD", "BD", "CE", "CF", "EF"]
    assert forecast_of(after).chances["p_top3"].tolist() == [1, 1, 0, 1, 0, 0]


def test_head_to_head_is_applied_again_among_those_still_level():
    """A, B and C beat each other in turn. C is last of them on goals, and A beat B."""
    played = "A32B B21C C21A A10D B90D C10D"

    def order(tie_break):
        rules = f"""
        stages: {{league: {{meetings: 1}}, final: {{ties: 4 v 1}}}}
        tie_breaks: [{tie_break}, goal_difference]"""
        return "".join(forecast_of(cup(played, rules)).standings["team"])

    assert order("head_to_head_repeated") == "ABCD"
    assert order("head_to_head, head_to_head_goals") == "BACD"


@pytest.mark.parametrize("seed", range(2))
def test_what_is_called_decided_is_how_it_ends_on_every_day_of_a_season(seed):
    rng = np.random.default_rng(seed)
    rules = """
    stages:
      groups: {groups: {X: [A, B, C], Y: [D, E, F], Z: [G, H, I]}}
      seconds: {best: 1, place: 2}
      semis: {ties: [1X v seconds, 1Y v 1Z], legs: 2}
      final: {}"""
    played, forecasts = [], []
    while fixtures := fixtures_of(schedule := cup(" ".join(played), rules)):
        forecasts.append(forecast_of(schedule, 100).chances)
        (home, away), goals = rng.choice(fixtures), rng.choice(10, 2, replace=False)
        played.append(f"{home}{goals[0]}{goals[1]}{away}")
    ending = forecast_of(schedule, 100).chances
    assert len(played) >= 13
    for chances in forecasts:
        assert chances.sum().tolist() == pytest.approx([1, 4, 2])
        assert (chances[chances.isin([0, 1])].fillna(ending) == ending).all(axis=None)


def test_a_lead_that_no_simulation_loses_is_not_yet_certain():
    pairs = [(home, away) for matchday in rounds(8) for home, away in matchday]
    letters = [("ABCDEFGH"[home], "ABCDEFGH"[away]) for home, away in pairs]
    season = " ".join(f"{h}{int(h == 'A')}{int(a == 'A')}{a}" for h, a in letters)
    early, late = (
        forecast_of(cup(season, "stages: {league: {meetings: 2}}", as_of=day), 50)
        for day in ("2020-02-02", "2020-02-18")
    )
    assert early.table["p_title"][0] == late.table["p_title"][0] == 1
    assert early.chances["p_title"]["A"] < late.chances["p_title"]["A"] == 1


def test_a_fixtures_swing_is_the_gap_between_winning_and_losing():
    schedule = cup("A10C B10C A..B", "{stages: {league: {meetings: 1}}, zones: {last: last}}")
    swings = forecast_of(schedule).swings.iloc[0]
    assert swings[["home_title", "away_title", "home_last", "home_importance"]].tolist() == [
        1,
        1,
        0,
        1,
    ]


def test_an_unknown_league_gets_a_table_and_no_other_leagues_zones():
    matches = generate_league(seasons=1, clubs=8, league="Sunday")[:20]
    forecast = forecast_of(schedule_of(matches, "Sunday"))
    assert list(forecast.zones) == ["p_title"]
    assert (len(forecast.swings), forecast.table["p_relegation"].sum()) == (36, 0)


@pytest.mark.parametrize("teams", [20, 75])
@pytest.mark.parametrize("seasons", [1, 2])
def test_no_round_robin_is_assumed_where_teams_meet_at_random(teams, seasons):
    rng = np.random.default_rng(0)
    sides = np.array([rng.choice(teams, 2, replace=False) for _ in range(10 * teams * seasons)])
    matches = results("A10B " * len(sides)).assign(
        home_team=sides[:, 0].astype(str),
        away_team=sides[:, 1].astype(str),
        season=np.repeat(["2020", "2021"][:seasons], 10 * teams),
    )
    with pytest.raises(NothingToForecastError, match="show no round robin"):
        schedule_of(matches)


def test_typed_deductions_replace_known_ones_and_may_be_another_leagues(league):
    known = {"E0": {"deductions": [{"team": "E0 Club 01", "points": 9, "date": "2019-01-01"}]}}

    def taken(typed, leagues):
        config = {"competitions": known, "season": {"deductions": typed}}
        return (
            schedule_of(league[:425], "E0", leagues=leagues, **config).deductions["points"].tolist()
        )

    assert taken({}, ["E0"]) == [9]
    assert taken({"e0 club 01": 2, "Bochum": 3}, ["E0", "D1"]) == [2]
    with pytest.raises(SettingError, match="'Bochum' has no matches"):
        taken({"Bochum": 3}, ["E0"])


def test_rules_under_a_misspelt_name_are_not_passed_over_in_silence(league):
    schedule = schedule_of(league[:425], "E0", competitions={"EO": {"zones": {"europe": "1-7"}}})
    assert schedule.notes == ["The config has rules for EO, but not E0."]
