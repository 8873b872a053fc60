"""`predict` for sides that share no league."""

import json

import numpy as np
import pandas as pd
import pytest

from pitchcast.models.outcomes import PROBABILITIES
from support.leagues import generate_league


@pytest.fixture
def predict(command, tmp_path):
    def call(matches, *arguments):
        matches.to_csv(tmp_path / "matches.csv", index=False)
        options = "--matches", tmp_path / "matches.csv", "--set", "workers=1", "--json"
        status, output, error = command("predict", *arguments, *options, "--date", "2017-05-20")
        return json.loads(output) if status == 0 else error

    return call


@pytest.fixture(scope="module")
def countries():
    return pd.concat(
        generate_league(seasons=3, league=name, seed=seed) for seed, name in enumerate(["E0", "D1"])
    )


def test_unlinked_leagues_are_named_as_the_reason(predict, countries):
    error = predict(countries, "E0 Club 02", "D1 Club 02")
    assert "No match in the data links E0 Club 02 (E0) to D1 Club 02 (D1)" in error
    assert predict(countries, "D1 Club 02", "D1 Club 05")["league"] == "D1"


def test_cup_ties_link_leagues_and_neutral_ground_favours_nobody(predict, countries):
    days = pd.date_range("2016-09-07", periods=20, freq="7D")
    ties = pd.DataFrame(
        {"league": "UCL", "season": "2016/17", "date": days, "home_team": "E0 Club 05"}
    )
    ties = ties.assign(
        away_team=[f"D1 Club 0{n}" for n in (2, 5, 6, 7)] * 5, home_goals=1, away_goals=[1, 2] * 10
    )
    matches, sides = pd.concat([countries, ties]), ["E0 Club 02", "D1 Club 02"]
    at_home, neutral = predict(matches, *sides), predict(matches, *sides, "--neutral")
    swapped = predict(matches, *sides[::-1], "--neutral")
    assert at_home["p_home"] > neutral["p_home"] + 0.02
    assert neutral["p_away"] > neutral["p_home"]
    np.testing.assert_allclose(
        [neutral[name] for name in PROBABILITIES],
        [swapped[name] for name in PROBABILITIES[::-1]],
        atol=1e-6,
    )
