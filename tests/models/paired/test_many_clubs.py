"""With many clubs a fit iterates on a sparse Hessian. It must agree with the dense fit."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

from pitchcast.models import goals, ratings
from pitchcast.models.paired import likelihood, penalty
from pitchcast.models.paired.newton import conjugate_gradients
from support.linked import continent, nations, played

pytestmark = pytest.mark.filterwarnings("error", "ignore:.*rated as a newcomer")

MODELS = [
    *(goals.Poisson, goals.DixonColes, goals.ZeroInflatedPoisson, goals.NegativeBinomial),
    *(goals.BivariatePoisson, ratings.BradleyTerry, ratings.Davidson),
]
CLUBS, NATIONS = continent(), nations(days=20)[0]


def make_sparse(monkeypatch):
    monkeypatch.setattr(likelihood, "MOST_DENSE_STRENGTHS", 0)


def forbid_factorising(monkeypatch):
    monkeypatch.setattr(penalty, "cholesky_solver", lambda _: pytest.fail("A dense solve"))


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("matches", [CLUBS, NATIONS], ids=["leagues and a cup", "neutral grounds"])
def test_a_sparse_walk_equals_a_dense_one(model, matches, monkeypatch):
    fixtures = matches[::25]
    dense = model().walk_forward(matches, fixtures)
    make_sparse(monkeypatch)
    np.testing.assert_allclose(model().walk_forward(matches, fixtures), dense, rtol=0, atol=5e-6)


def test_sparse_fit_refit_and_walk_agree_without_a_dense_solve(monkeypatch):
    last = CLUBS["date"].max()
    history, fixtures = CLUBS[CLUBS["date"] < last], CLUBS[CLUBS["date"] == last]
    dense = goals.DixonColes().fit(history).forecast(fixtures)
    make_sparse(monkeypatch)
    forbid_factorising(monkeypatch)
    model = goals.DixonColes()
    for forecast in (
        model.fit(history).forecast(fixtures),
        model.fit(history[history["season"] == "2015"]).refit(history).forecast(fixtures),
        model.walk_forward(CLUBS, CLUBS[-60:]).loc[fixtures.index],
    ):
        np.testing.assert_allclose(forecast, dense, rtol=0, atol=5e-6)


@pytest.mark.parametrize("model", MODELS)
def test_a_sparse_fit_needs_neither_shrinkage_nor_a_concave_likelihood(model, monkeypatch):
    home_goals = 1 + (CLUBS["home_goals"] > 1)
    matches = CLUBS.assign(home_goals=home_goals, away_goals=np.resize([1, 2, 1], len(CLUBS)))
    dense = model(shrinkage=0).fit(matches).predict_proba(matches)
    make_sparse(monkeypatch)
    sparse = model(shrinkage=0).fit(matches).predict_proba(matches)
    np.testing.assert_allclose(sparse, dense, rtol=0, atol=1e-5)


def test_thousands_of_clubs_need_no_square_table():
    rng = np.random.default_rng(0)
    rows = [
        (f"League {league}", "2020", day, f"{league} {home}", f"{league} {away}", False, 0)
        for day in pd.date_range("2020-08-01", periods=6, freq="7D")
        for league in range(30)
        for home, away in rng.permutation(100).reshape(-1, 2)
    ]
    matches = played(rng, rows)
    tracemalloc.start()
    try:
        model = goals.DixonColes().fit(matches)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert model.parameters_["home_advantage"] == pytest.approx(0.3, abs=0.05)
    assert peak < 8 * len(model.strengths_) ** 2 / 2


def test_conjugate_gradients_solve_only_positive_definite_equations():
    matrix, vector = np.array([[4.0, 1], [1, 3]]), np.array([1.0, 2])
    assert conjugate_gradients(matrix.dot, np.copy, vector) == pytest.approx([1 / 11, 7 / 11])
    assert conjugate_gradients(np.diag([1.0, -1]).dot, np.copy, vector) is None
