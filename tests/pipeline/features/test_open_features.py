"""Ratings, known-before columns, users' functions, club sequences and subsets."""

import numpy as np
import pandas as pd
import pytest

from pitchcast.models.ratings import Elo
from pitchcast.pipeline import PitchcastError, Stack, run
from pitchcast.pipeline.matches.schema import KEYS
from support.runs import write_config
from support.users_models import ReadsWindows

STAGES = ["matches", "features", "split"]


@pytest.fixture
def features_of(tmp_path):
    def call(matches, as_of=None, **features):
        settings = {"stages": STAGES, "workers": 1, "split": {"refit": "season"}}
        settings["features"] = {"restart_each_season": False} | features
        return run(settings, matches=matches, out=tmp_path, as_of=as_of).tables["features"]

    return call


def test_a_rating_is_the_forecasters_walk_forward_log_odds(features_of, league):
    found = features_of(league, ratings={"fast": Elo(k=40), "usual": "elo"})
    for name, model in (("fast", Elo(k=40)), ("usual", Elo())):
        walked = model.walk_forward(league, league[KEYS])
        expected = np.log(walked["p_home"] / walked["p_away"])
        np.testing.assert_allclose(found[f"{name}_supremacy"], expected)


def test_a_known_before_column_has_no_lag_and_is_hidden_after_the_day(features_of, league):
    matches, day = league.assign(travel_km=league.index * 1.0), league["date"][400]
    found = features_of(matches, as_of=day, known_before=["travel_km"])["travel_km"]
    np.testing.assert_array_equal(found, matches["travel_km"].where(matches["date"] <= day))
    for name, message in (("home_goals", "not known before"), ("travel", "has a column")):
        with pytest.raises(PitchcastError, match=message):
            features_of(matches, known_before=[name])


def test_a_function_in_a_file_is_handed_earlier_days_only(tmp_path, league, league_csv):
    (tmp_path / "mine.py").write_text(
        "def age(history, fixtures):\n"
        "    assert 'home_goals' not in fixtures\n"
        "    return (fixtures[['date']] - history['date'].iloc[-1]).map(lambda gap: gap.days)"
        ".set_axis(['days'], axis=1)\n"
    )
    features = {"custom": {"age": "mine.py:age"}, "restart_each_season": False}
    config = write_config(tmp_path, stages=STAGES, features=features)
    found = run(config, matches=league_csv, out=tmp_path / "out").tables["features"]
    gaps = league["date"].drop_duplicates().diff().dt.days.set_axis(league["date"].unique())
    np.testing.assert_array_equal(found["days"], league["date"].map(gaps))


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda history, fixtures: fixtures["weather"], r"failed at line \d+: KeyError: 'weather'"),
        (lambda history, fixtures: [1], "returned list"),
        (lambda history, fixtures: history["home_goals"], "Expected a row for each fixture"),
        (lambda history, fixtures: fixtures["home_team"], "not a number"),
        (lambda history, fixtures: fixtures["neutral"] + np.inf, "infinity"),
        (lambda history, fixtures: pd.get_dummies(fixtures["home_team"]), "on one day, but not on"),
    ],
)
def test_a_faulty_function_is_named_with_the_reason(features_of, league, function, reason):
    with pytest.raises(PitchcastError, match=f"The feature 'mine' .*{reason}"):
        features_of(league, custom={"mine": function})


def test_a_club_sequence_holds_each_clubs_own_last_matches(league):
    features = {"ratings": [], "recent": [], "form": 0, "rest_days": False}
    stack = Stack({"one": ReadsWindows()}, features=features, club_sequences=["one"]).fit(league)
    windows, _ = stack.member_data("one", held_out=True)
    match = league.iloc[-1]
    # Each step has venue, scored, conceded and a flag for each club, and then the two ranks.
    assert windows.shape == (90, 4, 10)
    for side, scored in (("home", 1), ("away", 5)):
        club, earlier = match[f"{side}_team"], league[league["date"] < match["date"]]
        own = earlier[(earlier["home_team"] == club) | (earlier["away_team"] == club)].tail(4)
        goals = own["home_goals"].where(own["home_team"] == club, own["away_goals"])
        assert np.corrcoef(windows[-1, :, scored], goals)[0, 1] == pytest.approx(1)
        np.testing.assert_array_equal(windows[-1, :, scored - 1] > 0, own["home_team"] == club)


def test_a_passthrough_feature_reaches_the_pool(league):
    rng = np.random.default_rng(0)
    hint = np.sign(league["home_goals"] - league["away_goals"]) + rng.normal(0, 1, len(league))
    stack = Stack({"elo": Elo()}, features={"known_before": ["hint"]}, passthrough=["hint"])
    stack.fit(league.assign(hint=hint)[:440])
    fixtures = pd.concat([league.loc[[449], KEYS]] * 2, ignore_index=True).assign(hint=[-2, 2])
    assert stack.meta_.feature_names_in_[-1] == "hint"
    assert stack.forecast(fixtures)["p_home"].diff()[1] > 0.05
    with pytest.raises(PitchcastError, match="no column 'hint'"):
        stack.forecast(fixtures[KEYS])


@pytest.mark.parametrize("words", [(False, True), ("no", "Yes")])
def test_a_known_before_column_may_say_yes_or_no(features_of, league, words):
    derby = (league.index % 7 == 0).astype(int)
    found = features_of(league.assign(derby=np.array(words)[derby]), known_before=["derby"])
    np.testing.assert_array_equal(found["derby"], derby)
