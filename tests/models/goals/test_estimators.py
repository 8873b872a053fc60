"""The goal models' mathematics, against scipy's distributions and optimiser."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.stats import nbinom, poisson

from pitchcast.models.goals import (
    BivariatePoisson,
    DixonColes,
    NegativeBinomial,
    Poisson,
    ZeroInflatedPoisson,
)
from pitchcast.models.ratings import BradleyTerry, Davidson
from support.leagues import generate_league

UNPENALISED = {"half_life_days": None, "window_days": None, "shrinkage": 0}


def independent(x, y, home, away, shape=None):
    return poisson.pmf(x, home) * poisson.pmf(y, away)


def low_scores_corrected(x, y, home, away, rho):
    scores = [(x == i) & (y == j) for i in (0, 1) for j in (0, 1)]
    taus = [1 - home * away * rho, 1 + home * rho, 1 + away * rho, 1 - rho]
    return np.select(scores, taus, 1) * independent(x, y, home, away)


def inflated(x, y, home, away, w):
    def side(goals, rate):
        return w * (goals == 0) + (1 - w) * poisson.pmf(goals, rate)

    return side(x, home) * side(y, away)


def overdispersed(x, y, home, away, a):
    return nbinom.pmf(x, 1 / a, 1 / (1 + a * home)) * nbinom.pmf(y, 1 / a, 1 / (1 + a * away))


def with_common_goals(x, y, home, away, c):
    return sum(poisson.pmf(k, c) * independent(x - k, y - k, home, away) for k in range(9))


FAMILIES = {
    Poisson: (independent, {}),
    DixonColes: (low_scores_corrected, {"rho": -0.15}),
    ZeroInflatedPoisson: (inflated, {"zero_inflation": 0.15}),
    NegativeBinomial: (overdispersed, {"dispersion": 0.25}),
    BivariatePoisson: (with_common_goals, {"covariance": 0.25}),
}
every_family = pytest.mark.parametrize("family", FAMILIES)
ATTACK, DEFENCE = np.array([0.3, 0.1, -0.1, -0.3]), np.array([0.1, 0.25, -0.3, -0.05])
PAIRS = np.array([(i, j) for i in range(4) for j in range(4) if i != j])
FIXTURES = pd.DataFrame(np.array(list("ABCD"))[PAIRS], columns=["home_team", "away_team"])
SCORES = np.indices((21, 21)).reshape(2, -1)


def rates(pairs, attack, defence, intercept, advantage):
    home, away = pairs.T
    return (
        np.exp(intercept + advantage + attack[home] - defence[away]),
        np.exp(intercept + attack[away] - defence[home]),
    )


def grids(family, home, away, shape):
    return FAMILIES[family][0](*SCORES, home[:, None], away[:, None], *shape)


def simulate(family, meetings):
    rng = np.random.default_rng(0)
    chances = grids(family, *rates(PAIRS, ATTACK, DEFENCE, 0.1, 0.3), FAMILIES[family][1].values())
    cells = np.concatenate([rng.choice(len(row), meetings, p=row / row.sum()) for row in chances])
    matches = FIXTURES.loc[FIXTURES.index.repeat(meetings)]
    dates = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 200, len(cells)), "D")
    return matches.assign(date=dates, home_goals=SCORES[0, cells], away_goals=SCORES[1, cells])


@every_family
def test_known_parameters_are_recovered(family):
    model = family(**UNPENALISED).fit(simulate(family, 2000))
    strengths = model.strengths_ - model.strengths_.mean()
    assert strengths.to_numpy() == pytest.approx(np.transpose([ATTACK, DEFENCE]), abs=0.03)
    truth = {"intercept": 0.1, "home_advantage": 0.3} | FAMILIES[family][1]
    assert model.parameters_ == pytest.approx(truth, abs=0.03)


@every_family
def test_the_fit_and_its_grid_are_those_of_a_general_optimiser(family):
    matches = simulate(family, 25)
    mass, shape = FAMILIES[family]
    weights = 0.5 ** ((matches["date"].max() - matches["date"]).dt.days.to_numpy() / 100)
    goals = matches[["home_goals", "away_goals"]].to_numpy().T

    def rates_of(pairs, point):
        return rates(pairs, np.append(0, point[:3]), np.append(0, point[3:6]), *point[6:8])

    def loss(point):
        chances = mass(*goals, *rates_of(PAIRS[matches.index], point), *point[8:])
        return -weights @ np.log(np.maximum(chances, 1e-99))

    bounds = [(-2, 2)] * 8 + [sorted([value / 100, 2 * value]) for value in shape.values()]
    best = minimize(loss, [0] * 8 + [*shape.values()], method="SLSQP", bounds=bounds, tol=1e-10)
    model = family(half_life_days=100, shrinkage=0).fit(matches)
    assert model.log_likelihood_ == pytest.approx(-best.fun, abs=1e-5)
    expected = grids(family, *rates_of(PAIRS, best.x), best.x[8:])
    assert model.score_grid(FIXTURES).probabilities.reshape(12, -1) == pytest.approx(
        expected, abs=1e-4
    )
    forecast = model.forecast(FIXTURES)
    assert forecast["p_away"].to_numpy() == pytest.approx(expected @ np.less(*SCORES), abs=1e-4)
    assert forecast["home_expected_goals"].to_numpy() == pytest.approx(
        expected @ SCORES[0], abs=1e-3
    )


@pytest.mark.parametrize("model", [*FAMILIES, BradleyTerry, Davidson])
def test_derivatives_match_finite_differences(model):
    fitted = model().fit(generate_league(seasons=2, clubs=6))
    likelihood = fitted.state_.likelihood
    point = np.random.default_rng(0).uniform(
        0.05, 0.2, fitted.strengths_.size + len(fitted.parameters_)
    )
    _, gradient, hessian = likelihood(point)
    for position, step in enumerate(1e-5 * np.eye(len(point))):
        above, below = likelihood(point + step), likelihood(point - step)
        assert gradient[position] == pytest.approx((above[0] - below[0]) / 2e-5, abs=1e-5)
        assert hessian.dense()[position] == pytest.approx((above[1] - below[1]) / 2e-5, abs=1e-4)


@pytest.mark.parametrize("family", [ZeroInflatedPoisson, NegativeBinomial, BivariatePoisson])
def test_a_shape_that_the_goals_speak_against_leaves_the_poisson(family):
    matches = simulate(Poisson, 20)
    home_goals = 1 + (matches["home_goals"] > 1)
    matches = matches.assign(home_goals=home_goals, away_goals=3 - home_goals)
    expected = Poisson(**UNPENALISED).fit(matches).predict_proba(FIXTURES)
    assert family(**UNPENALISED).fit(matches).predict_proba(FIXTURES) == pytest.approx(
        expected, abs=1e-4
    )


def test_matches_before_the_window_do_not_count():
    matches = simulate(Poisson, 20)
    recent = matches[matches["date"] >= matches["date"].max() - pd.Timedelta(days=50)]
    windowed = DixonColes(window_days=50).fit(matches).predict_proba(FIXTURES)
    assert windowed == pytest.approx(DixonColes().fit(recent).predict_proba(FIXTURES))


def test_fractional_goals_are_fitted_as_they_are_or_refused():
    matches = simulate(Poisson, 3).assign(home_goals=1.9, away_goals=0.7)
    forecast = Poisson(shrinkage=0).fit(matches).forecast(FIXTURES)
    assert forecast["home_expected_goals"].to_numpy() == pytest.approx(1.9, abs=1e-4)
    with pytest.raises(ValueError, match="A v B, has a fraction of a goal"):
        DixonColes().fit(matches)
