import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from pitchcast.models.ratings import BradleyTerry, Davidson, Elo, PiRatings, strengths_from_totals
from support.leagues import generate_league

SEASON = generate_league(seasons=1)
THREE_NIL = pd.DataFrame(
    [("2020-08-01", "A", "B", 3, 0)],
    columns=["date", "home_team", "away_team", "home_goals", "away_goals"],
)


def test_bradley_terry_is_a_logistic_regression_on_who_played():
    sides = pd.get_dummies(SEASON["home_team"], dtype=int) - pd.get_dummies(SEASON["away_team"])
    score = (1 + np.sign(SEASON["home_goals"] - SEASON["away_goals"])) / 2
    reference = LogisticRegression(C=np.inf, fit_intercept=False, tol=1e-10).fit(
        pd.concat([sides, sides]), np.repeat([1, 0], len(sides)), np.append(score, 1 - score)
    )
    model = BradleyTerry(shrinkage=0).fit(SEASON)
    expected_score = model.predict_proba(SEASON) @ [1, 0.5, 0]
    assert expected_score == pytest.approx(reference.predict_proba(sides)[:, 1], abs=1e-5)

    wins = (sides.clip(lower=0).T @ score) + ((-sides).clip(lower=0).T @ (1 - score))
    strengths = np.exp(reference.coef_[0])
    assert strengths_from_totals(wins) == pytest.approx(strengths / strengths.sum(), abs=1e-5)


def test_davidson_recovers_known_parameters():
    rng = np.random.default_rng(0)
    strengths, advantage, draws = np.exp([0.8, 0.1, -0.3, -0.6]), 1.6, 0.8
    home = rng.integers(4, size=40_000)
    away = (home + rng.integers(1, 4, size=len(home))) % 4
    first, second = advantage * strengths[home], strengths[away]
    weights = np.column_stack([first, draws * np.sqrt(first * second), second])
    chances = weights / weights.sum(axis=1, keepdims=True)
    matches = pd.DataFrame({"home_team": home, "away_team": away, "home_goals": 1}).assign(
        away_goals=rng.multinomial(1, chances).argmax(axis=1), date=pd.Timestamp("2020-01-01")
    )
    model = Davidson().fit(matches)
    assert model.strengths_["log_strength"].to_numpy() == pytest.approx(np.log(strengths), abs=0.04)
    assert np.exp([*model.parameters_.values()]) == pytest.approx([advantage, draws], rel=0.03)
    assert np.abs(model.predict_proba(matches) - chances).max() < 0.015


def test_elo_moves_by_k_times_the_surprise():
    expected = (Elo().fit(THREE_NIL[:0]).predict_proba(THREE_NIL) @ [1, 0.5, 0])[0]
    points = 20 * (1 + 3) ** 0.5 * (1 - expected)
    model = Elo(k=20, margin_power=0.5).fit(THREE_NIL)
    assert model.strengths_["rating"].tolist() == pytest.approx([1500 + points, 1500 - points])

    after = (model.predict_proba(THREE_NIL) @ [1, 0.5, 0])[0]
    odds_ratio = after / (1 - after) / (expected / (1 - expected))
    assert odds_ratio == pytest.approx(10 ** (2 * points / 400), rel=0.002)


def test_pi_ratings_follow_the_published_update():
    model = PiRatings(learning_rate=0.1, carry_over=0.3)
    first = 0.1 * 3 * np.log10(1 + 3)
    assert model.fit(THREE_NIL).strengths_.to_numpy() == pytest.approx(
        first * np.array([[1, 0.3], [-0.3, -1]])
    )
    draw = THREE_NIL.assign(date="2020-08-08", home_goals=0)
    second = 0.1 * 3 * np.log10(1 + 2 * (10 ** (first / 3) - 1))
    ratings = model.fit(pd.concat([THREE_NIL, draw])).strengths_
    assert ratings.loc["A", "home"] == pytest.approx(first - second)


@pytest.mark.parametrize("model", [Elo, PiRatings])
def test_running_ratings_learn_the_rates_of_home_wins_and_draws(model):
    matches = generate_league(seasons=20, clubs=20)
    # Here it is the visitors who have the advantage, and half of the draws are decided.
    matches = matches.rename(columns={"home_goals": "away_goals", "away_goals": "home_goals"})
    matches = matches.rename(columns={"home_team": "away_team", "away_team": "home_team"})
    matches["away_goals"] += (matches["home_goals"] == matches["away_goals"]) & (matches.index % 2)
    late = matches.tail(1500)
    outcomes = np.eye(3)[(1 - np.sign(late["home_goals"] - late["away_goals"])).astype(int)]
    forecast = model().walk_forward(matches, late)
    assert forecast.mean().to_numpy() == pytest.approx(outcomes.mean(axis=0), abs=0.03)


@pytest.mark.parametrize("wins", [[4, 2, 0], [4, 1, 1], [9, 1, 1]])
def test_totals_with_no_best_strengths_are_refused(wins):
    with pytest.raises(ValueError, match="won or lost every match"):
        strengths_from_totals(wins)
