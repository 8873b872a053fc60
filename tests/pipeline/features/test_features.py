import numpy as np
import pandas as pd
import pytest

from pitchcast.pipeline import PitchcastError, run
from support.leagues import generate_league
from support.runs import write_config

STAGES = ["matches", "features", "split"]


def tables_for(matches, folder, **changes):
    matches.to_csv(folder / "matches.csv", index=False)
    config = write_config(folder, stages=STAGES, **changes)
    return run(config, matches=folder / "matches.csv", out=folder / "out").tables


def slow_record(earlier, club):
    """(scored, conceded, shots) in each of the club's matches, one match at a time."""
    return [
        (m.home_goals, m.away_goals, m.home_shots)
        if m.home_team == club
        else (m.away_goals, m.home_goals, m.away_shots)
        for m in earlier
        if club in (m.home_team, m.away_team)
    ]


def slow_standing(record):
    points = sum(3 if own > other else own == other for own, other, _ in record)
    return points, sum(own - other for own, other, _ in record), sum(own for own, *_ in record)


@pytest.mark.parametrize("seed", range(3))
def test_features_equal_a_plain_calculation(tmp_path, seed):
    matches = generate_league(seed=seed)
    features = tables_for(matches, tmp_path)["features"]
    assert len(features) == 5 * (90 - 5)
    played = list(matches.itertuples())
    for row in features.sample(60, random_state=seed).to_dict("records"):
        season = [m for m in played if m.season == row["season"]]
        earlier = [m for m in season if m.date < row["date"]]
        table = [slow_standing(slow_record(earlier, c)) for c in {m.home_team for m in season}]
        for side in ("home", "away"):
            record = slow_record(earlier, row[f"{side}_team"])
            assert row[f"{side}_shots"] == record[-1][2]
            assert row[f"{side}_form"] == sum(np.sign(a - b) for a, b, _ in record[-5:])
            assert row[f"{side}_rank"] == 1 + sum(rival > slow_standing(record) for rival in table)
            conceded = np.mean([other for _, other, _ in record[-5:]])
            assert row[f"{side}_recent_goals_against"] == pytest.approx(conceded)


def test_a_users_own_columns_become_lagged_features(league, tmp_path):
    matches = league.assign(home_pressing=league["home_shots"], away_pressing=league["away_shots"])
    settings = {"last_match": ["shots", "pressing"]}
    features = tables_for(matches, tmp_path, features=settings)["features"]
    pd.testing.assert_series_equal(
        features["away_pressing"], features["away_shots"], check_names=False
    )


def test_a_few_gaps_are_counted_and_a_season_of_them_is_refused(league, tmp_path):
    matches = league.copy()
    matches.loc[[20, 30, 40], "home_shots"] = np.nan
    counts = tables_for(matches, tmp_path)["feature_list"].set_index("feature")["filled"]
    assert counts["shots"] == counts.sum() == 3

    matches.loc[matches["season"] == "2015/16", ["home_shots", "away_shots"]] = np.nan
    with pytest.raises(PitchcastError, match="most matches of 2015/16 lack shots"):
        tables_for(matches, tmp_path)
