"""How dynamic strengths behave on leagues."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from pitchcast.models.dynamic import DynamicStrength
from pitchcast.models.market import implied_probabilities
from pitchcast.models.outcomes import PROBABILITIES
from support.leagues import generate_league, rounds

KEYS = ["league", "season", "date", "home_team", "away_team"]
RESULTS = [*KEYS, "home_goals", "away_goals"]


@pytest.fixture(scope="module")
def matches():
    return generate_league(seasons=4, clubs=12)


def fixture(home, away, date="2018-08-15", season="2018/19", league="E0"):
    return pd.DataFrame([[league, season, pd.Timestamp(date), home, away]], columns=KEYS)


def strength(forecast):
    return (forecast["home_attack"] + forecast["home_defence"]).item()


@pytest.mark.parametrize("dropped", [[], ["league", "season"]])
def test_walking_forward_equals_refitting_as_signals_come_and_go(matches, dropped):
    matches = matches.drop(columns=dropped)
    matches.loc[:100, matches.filter(regex="shots|corners|xg").columns] = np.nan
    matches.loc[~matches.index.isin(range(200, 330)), matches.filter(regex="odds|clos").columns] = (
        np.nan
    )
    fixtures = matches.filter(KEYS).iloc[::33]
    models = [DynamicStrength().fit(matches[matches["date"] < day]) for day in fixtures["date"]]
    refitted = pd.concat(model.forecast(fixtures.iloc[[row]]) for row, model in enumerate(models))

    walked = DynamicStrength().walk_forward(matches.sample(frac=1, random_state=0), fixtures[::-1])

    assert len({model.level_ for model in models}) == 4
    pd.testing.assert_frame_equal(walked[::-1], refitted, atol=1e-10, rtol=0)


def test_each_signal_brings_forecasts_closer_to_the_truth():
    matches = generate_league(seasons=6, clubs=16)
    later = matches[matches["season"] > "2014/15"]
    nearly_true = implied_probabilities(later[["closing_home", "closing_draw", "closing_away"]])

    def error(*signals):
        forecast = DynamicStrength(signals=signals).walk_forward(matches, later[KEYS])
        return np.abs(forecast[PROBABILITIES].to_numpy() - nearly_true).mean()

    goals = error("goals")
    assert error("goals", "shots", "odds") < error("goals", "shots") < goals < 0.06
    assert error("goals", "xg") < goals


def test_a_signal_left_out_is_as_good_as_absent(matches):
    chosen = DynamicStrength(signals=["goals"]).walk_forward(matches, matches)
    pd.testing.assert_frame_equal(
        chosen, DynamicStrength().walk_forward(matches[RESULTS], matches[KEYS])
    )


def test_attack_defence_and_home_advantage_are_recovered():
    rng = np.random.default_rng(0)
    quality, openness = rng.normal(0, [[0.2], [0.12]], (2, 20))
    attack, defence = quality + openness, quality - openness
    rows = [
        (str(year), pd.Timestamp(year, 2, 1) + pd.Timedelta(days=7 * week), str(home), str(away))
        for year in range(2010, 2015)
        for week, pairs in enumerate(rounds(20))
        for home, away in pairs
    ]
    matches = pd.DataFrame(rows, columns=KEYS[1:])
    home, away = matches[["home_team", "away_team"]].to_numpy(int).T
    matches["home_goals"] = rng.poisson(np.exp(0.5 + attack[home] - defence[away]))
    matches["away_goals"] = rng.poisson(np.exp(0.05 + attack[away] - defence[home]))
    fixtures = pd.concat(fixture(str(club), "0" if club else "1") for club in range(20))

    model = DynamicStrength().fit(matches)
    forecast = model.forecast(fixtures.assign(date=pd.Timestamp(2015, 2, 1)).drop(columns="league"))

    assert np.corrcoef(forecast["home_attack"], attack)[0, 1] > 0.85
    assert np.corrcoef(forecast["home_defence"], defence)[0, 1] > 0.85
    assert np.corrcoef(forecast["home_attack"] - forecast["home_defence"], openness)[0, 1] > 0.6
    assert forecast["home_advantage"].mean() == pytest.approx(0.45, abs=0.08)
    assert forecast["home_attack"].mean() == pytest.approx(0, abs=0.03)


def test_a_promoted_club_starts_from_its_record_below(matches):
    below = generate_league(seasons=4, clubs=12, league="E1", seed=1)
    model = DynamicStrength().fit(pd.concat([matches, below]))
    last = below[below["season"] == "2017/18"]
    ranked = last.groupby("home_team")["closing_home"].mean().sort_values().index
    rival = matches["home_team"].iloc[-1]

    best, worst = (strength(model.forecast(fixture(club, rival))) for club in ranked[[0, -1]])
    staying = strength(model.forecast(fixture(ranked[0], ranked[1], league="E1")))

    assert worst < best < staying


def test_a_club_with_no_record_starts_below_average(matches):
    forecast = DynamicStrength().fit(matches).forecast(fixture("New", "Newer"))
    assert -0.6 < strength(forecast) < -0.1


def test_a_missing_season_does_not_turn_clubs_into_newcomers(matches):
    first, second = (matches[matches["season"] == season] for season in ("2014/15", "2016/17"))
    second_day = second[second["date"] == second["date"].unique()[1]]
    model = DynamicStrength(signals=["goals"])
    before = model.fit(first).forecast(second_day)
    after = model.walk_forward(pd.concat([first, second]), second_day)
    np.testing.assert_allclose(after[PROBABILITIES], before[PROBABILITIES], atol=0.03)


def test_no_history_favours_the_home_side_and_one_rout_settles_nothing(matches):
    return_match = fixture("B", "A", "2018-08-22")
    home, draw, away = DynamicStrength().fit(matches[:0]).predict_proba(return_match)[0]
    assert home > max(draw, away)
    rout = fixture("A", "B").assign(home_goals=9, away_goals=0)
    assert 0.08 < DynamicStrength().fit(rout).predict_proba(return_match)[0, 0] < home


def test_a_change_in_what_a_provider_counts_is_absorbed(matches):
    recounted = matches.copy()
    recounted[matches.filter(regex="shots|corners").columns] *= 2
    model = DynamicStrength(signals=["goals", "shots"])
    pd.testing.assert_frame_equal(
        model.walk_forward(recounted, matches), model.walk_forward(matches, matches)
    )


def test_a_high_scoring_league_gets_its_own_rate_of_goals(matches):
    goals = np.random.default_rng(0).poisson(3, (len(matches), 2))
    matches = matches[KEYS].assign(home_goals=goals[:, 0], away_goals=goals[:, 1])
    forecast = DynamicStrength().walk_forward(matches, matches[-100:])
    assert forecast.filter(like="expected_goals").mean(axis=None) == pytest.approx(3, rel=0.08)


def test_uncertainty_grows_between_matches_and_seasons(matches):
    model = DynamicStrength().fit(matches[RESULTS])
    home, away, last_day = matches.iloc[-1][["home_team", "away_team", "date"]]

    def variance(days, season):
        date = last_day + pd.Timedelta(days=days)
        return model.outlook(fixture(home, away, date, season)).teams.covariance @ [1, -1] @ [1, -1]

    assert variance(1, "2017/18") < variance(30, "2017/18") < variance(30, "2018/19")


def test_the_outlook_of_the_next_day_is_its_forecast(matches):
    last_day = matches["date"] == matches["date"].max()
    model = DynamicStrength().fit(matches[~last_day])
    np.testing.assert_allclose(
        model.outlook(matches[last_day]).forecasts[["p_home", "p_draw", "p_away"]],
        model.predict_proba(matches[last_day]),
    )


@pytest.mark.parametrize("signals", [[], ["corners"], "goals"])
def test_unknown_signals_are_refused(matches, signals):
    with pytest.raises(ValueError, match="some of goals, shots, xg, odds"):
        DynamicStrength(signals=signals).fit(matches)


def test_forecasts_do_not_depend_on_the_number_of_threads(league_csv):
    script = (
        "import sys, pandas as pd; from pitchcast.models.dynamic import DynamicStrength; "
        "m = pd.read_csv(sys.argv[1], parse_dates=['date']); "
        "print(DynamicStrength().walk_forward(m, m.loc[:, :'away_team']).p_home.tolist())"
    )
    one, two = (
        subprocess.check_output(
            [sys.executable, "-c", script, league_csv],
            env=os.environ | {"OPENBLAS_NUM_THREADS": threads},
        )
        for threads in "12"
    )
    assert one == two
