import numpy as np
import pandas as pd
import pytest

from pitchcast.models.outcomes import PROBABILITIES
from pitchcast.pipeline import PitchcastError, run
from pitchcast.pipeline.matches.schema import GOALS, KEYS
from support import users_models
from support.leagues import generate_league
from support.runs import NO_REPORT, of_model

CLOSING = ["closing_home", "closing_draw", "closing_away"]
EARLY = ["odds_home", "odds_draw", "odds_away"]


@pytest.fixture
def backtest(tmp_path):
    def call(matches, **settings):
        matches.to_csv(tmp_path / "matches.csv", index=False)
        settings = {"workers": 1, "stages": NO_REPORT} | settings
        return run("backtest", matches=tmp_path / "matches.csv", out=tmp_path / "out", set=settings)

    return call


def rps(chances, matches):
    margin = (matches["home_goals"] - matches["away_goals"]).to_numpy()
    home, draw = chances[:, 0], chances[:, 1]
    return ((home - (margin > 0)) ** 2 + (home + draw - (margin >= 0)) ** 2) / 2


def test_the_gap_and_the_bets_equal_a_plain_calculation(backtest, league):
    tables = backtest(league).tables
    test = league[league["season"] >= "2017/18"]
    ours = of_model(tables["predictions"], "ensemble")[PROBABILITIES].to_numpy()
    inverse = 1 / test[CLOSING].to_numpy()
    gaps = rps(ours, test) - rps(inverse / inverse.sum(axis=1, keepdims=True), test)
    assert tables["market_gap"].loc[0, ["matches", "gap"]].tolist() == pytest.approx(
        [180, gaps.mean()]
    )

    profits = []
    for chances, prices, margin in zip(
        ours, test[EARLY].to_numpy(), test["home_goals"] - test["away_goals"], strict=True
    ):
        pick = (chances * prices).argmax()
        if chances[pick] * prices[pick] > 1.05:
            profits.append(prices[pick] - 1 if 1 - np.sign(margin) == pick else -1)
    assert tables["betting"].loc[0, ["bets", "profit"]].tolist() == pytest.approx(
        [len(profits), sum(profits)]
    )


@pytest.mark.parametrize("information", ["results", "stats"])
def test_a_level_of_information_equals_data_without_the_rest(backtest, league, information):
    limited = backtest(league, information=information)
    statistics = league.drop(columns=[*EARLY, *CLOSING])
    bare = backtest(statistics if information == "stats" else league[[*KEYS, *GOALS]])
    assert bare.record["information_reached"] == information
    assert "market_gap" not in bare.tables
    pd.testing.assert_frame_equal(
        *(of_model(r.tables["predictions"], "ensemble") for r in (limited, bare))
    )


def test_a_fixture_without_a_price_is_forecast_without_the_bookmaker(backtest, league):
    matches = league.copy()
    matches.loc[matches.index[-5:], EARLY] = np.nan
    with_odds, without = (
        backtest(matches, information=level).tables["predictions"]
        for level in ("odds", "past_odds")
    )
    assert len(of_model(with_odds, "bookmaker")) == 175
    differs = of_model(with_odds, "ensemble")["p_home"] != of_model(without, "ensemble")["p_home"]
    assert differs.tolist() == [True] * 175 + [False] * 5


def test_each_member_gets_a_verdict(backtest):
    matches = generate_league(seasons=8, clubs=16)
    settings = {"base_learners": None, "base_learners.dynamic": {}}
    settings["base_learners.blind.model"] = f"{users_models.__file__}:BaseRates"
    verdicts = backtest(matches, **settings).tables["contributions"].set_index("member")["verdict"]
    assert verdicts["dynamic"] == "helps"
    assert verdicts["blind"] != "helps"


def test_one_season_of_data_is_enough(backtest, league):
    result = backtest(league[league["season"] == "2018/19"])
    assert len(of_model(result.tables["predictions"], "ensemble")) == 90
    assert any("plain mean" in str(item) for s in result.sections for item in s.items)


def test_outside_forecasts_are_scored_on_shared_matches(backtest, league, tmp_path):
    shared = league.tail(40)
    theirs = shared[["date", "home_team", "away_team"]].assign(p_home=0.5, p_draw=0.3, p_away=0.2)
    theirs.assign(date=theirs["date"] + pd.Timedelta(days=1)).to_csv(
        tmp_path / "x.csv", index=False
    )
    earlier = backtest(league, information="results", seeds=2)
    (earlier.folder / "predictions.csv").rename(tmp_path / "earlier.csv")

    outside = {"pundit": tmp_path / "x.csv", "earlier": tmp_path / "earlier.csv"}
    table = backtest(league, evaluate={"outside": outside}).tables["ensemble_against_others"]
    rows = table.set_index("rival")[["matches", "its_rps"]]
    expected = rps(np.tile([0.5, 0.3, 0.2], (40, 1)), shared).mean()
    assert rows.loc["pundit"].tolist() == pytest.approx([40, expected])
    assert rows.loc["earlier"].tolist() == pytest.approx(
        [180, earlier.tables["test_scores"]["rps"][0]]
    )

    club = theirs["home_team"].iloc[0]
    respelt = theirs.replace(club, "The Reds").rename(columns={"home_team": "Gastgeber"})
    respelt.to_csv(tmp_path / "x.csv", index=False)
    settings = {"evaluate.outside.pundit": tmp_path / "x.csv"}
    settings["matches.columns.home_team"] = "Gastgeber"
    with pytest.raises(PitchcastError, match=f'aliases: {{"The Reds": "{club}"}}'):
        backtest(league, **settings)
    tables = backtest(league, **settings, **{"matches.aliases": {"The Reds": club}}).tables
    assert tables["ensemble_against_others"].set_index("rival").loc["pundit", "matches"] == 40

    theirs.assign(p_home=0.9).to_csv(tmp_path / "x.csv", index=False)
    with pytest.raises(PitchcastError, match="sum to 1"):
        backtest(league, evaluate={"outside": outside})


def test_several_leagues_equal_their_own_runs_under_a_summary(backtest, league):
    both = pd.concat([league, generate_league(league="D1", seed=1)])
    together = backtest(
        both, league=["E0", "D1"], workers=2, cache=False, stages=[*NO_REPORT, "report"]
    )
    assert together.tables["summary_market_gap"]["league"].tolist() == ["E0", "D1"]
    assert "All leagues" in (together.folder / "report.html").read_text()
    assert (together.folder / "figures" / "calibration_D1.png").exists()
    own = together.tables["predictions"].query("league == 'D1'").reset_index(drop=True)
    pd.testing.assert_frame_equal(
        own, backtest(both, league="D1").tables["predictions"], check_exact=True
    )
