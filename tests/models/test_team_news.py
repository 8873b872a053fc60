import numpy as np
import pandas as pd
import pytest

from pitchcast.models.dynamic import DynamicStrength
from pitchcast.models.dynamic.prices import goal_rates, score_grid
from pitchcast.models.market import implied_probabilities
from pitchcast.models.outcomes import PROBABILITIES
from pitchcast.models.team_news import NEWS_SCALES, TeamNews
from pitchcast.pipeline import add_team_news
from support.players import league_with_players

CLOSING = ["closing_home", "closing_draw", "closing_away"]
KEYS = ["league", "season", "date", "home_team", "away_team"]


@pytest.fixture(scope="module")
def matches():
    return add_team_news(*league_with_players(), team_news="lineups")


def fixtures_of(matches):
    return matches[[*KEYS, *NEWS_SCALES]]


def test_fit_refit_and_walk_forward_agree(matches):
    days = matches["date"].unique()[-4:]
    walked = TeamNews().walk_forward(matches, fixtures_of(matches[matches["date"].isin(days)]))
    refitted = TeamNews()
    for day in days[[0, 1, 3]]:
        earlier, fixtures = matches[matches["date"] < day], matches[matches["date"] == day]
        for model in (TeamNews().fit(earlier), refitted.refit(earlier)):
            found = model.forecast(fixtures_of(fixtures))
            pd.testing.assert_frame_equal(found, walked.loc[fixtures.index], atol=1e-10)
    corrected = matches.assign(news_premium=-matches["news_premium"])
    expected = TeamNews().fit(corrected).coefficients_
    pd.testing.assert_series_equal(refitted.refit(corrected).coefficients_, expected)


def test_without_news_it_is_the_dynamic_model(matches):
    fixtures = matches[KEYS].tail(20)
    found = TeamNews().walk_forward(matches, fixtures)
    assert (found.pop("supremacy_from_news") == 0).all()
    expected = DynamicStrength().walk_forward(matches, fixtures)
    pd.testing.assert_frame_equal(found, expected, check_exact=True)


def test_line_ups_bring_it_nearer_to_the_closing_odds(matches):
    late = matches.tail(110)
    market = implied_probabilities(late[CLOSING])
    news, plain = (
        np.square(model.walk_forward(matches, fixtures_of(late))[PROBABILITIES] - market)
        .sum()
        .sum()
        for model in (TeamNews(), DynamicStrength())
    )
    assert news < 0.7 * plain


def test_it_recovers_a_known_coefficient(matches):
    # Odds that differ from the dynamic model by a tenth of a column of noise.
    matches = matches.drop(columns=[*NEWS_SCALES, "odds_home"])
    news = np.random.default_rng(0).normal(0, 0.5, len(matches))
    plain = DynamicStrength(signals=["goals"]).walk_forward(matches, matches[KEYS])
    fair = score_grid(plain["supremacy"].to_numpy() + 0.1 * news, plain["pace"].to_numpy())
    matches = matches.assign(
        news_premium=news, **dict(zip(CLOSING, 1 / fair.outcomes().T, strict=True))
    )
    model = TeamNews(shrinkage=1e-6).fit(matches)
    assert model.coefficients_["news_premium"] == pytest.approx(0.1, abs=0.015)
    forecast = model.forecast(matches[[*KEYS, "news_premium"]].tail(1))
    home, _ = goal_rates(forecast["supremacy"], forecast["pace"])
    assert forecast["home_expected_goals"].item() == pytest.approx(home.item())


def test_without_odds_it_learns_from_results(matches):
    model = TeamNews(signals=["goals"]).fit(matches)
    without = TeamNews(signals=["goals"]).fit(matches.drop(columns=CLOSING))
    pd.testing.assert_series_equal(model.coefficients_, without.coefficients_)
    margin = matches["home_goals"] - matches["away_goals"]
    telling = TeamNews(signals=["goals"]).fit(matches.assign(news_share=margin))
    assert telling.coefficients_["news_share"] > 0.02
