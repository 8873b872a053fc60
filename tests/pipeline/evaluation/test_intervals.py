"""Verdicts are wrong as often as they claim. `pytest -s` prints the rates."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from pitchcast.pipeline import run
from pitchcast.pipeline.evaluation.intervals import Estimate
from support.runs import SMALL

MATCHES, TRIALS = 200, 1000
# Two and a half standard errors of a rate of 5%.
SLACK = 2.5 * np.sqrt(0.05 * 0.95 / TRIALS)
SEED_EFFECTS = {"weak": 0.0, "strong": 0.3}


def scores(rng, seeds, seed_effect, *, own_view=0.0):
    """Scores by trial, match and seed. As in RPS, an upset magnifies a forecast's noise."""
    upsets = rng.exponential(size=(TRIALS, MATCHES, 1)) ** 0.5
    view = rng.normal(scale=own_view, size=(TRIALS, MATCHES, 1))
    noise = rng.standard_normal((TRIALS, MATCHES, seeds), dtype=np.float32)
    return upsets * (view + noise) + rng.normal(scale=seed_effect, size=(TRIALS, 1, seeds))


def estimates(ours, theirs):
    return [Estimate.difference(*pair) for pair in zip(ours, theirs, strict=True)]


@pytest.mark.parametrize("effect", SEED_EFFECTS)
@pytest.mark.parametrize("seeds", [2, 3, 5, 10])
def test_a_model_differs_from_itself_one_time_in_twenty(seeds, effect):
    rng = np.random.default_rng(0)
    both = [scores(rng, seeds, SEED_EFFECTS[effect]) for _ in range(2)]
    rate = np.mean([each.sign != 0 for each in estimates(*both)])
    print(f"{seeds} seeds, {effect} effect: called different in {rate:.1%}")
    assert 0.025 < rate < 0.05 + SLACK


@pytest.mark.parametrize("effect", SEED_EFFECTS)
@pytest.mark.parametrize("seeds", [(2, 2), (3, 3), (5, 5), (10, 10), (3, 5)], ids=str)
def test_a_true_difference_is_covered(seeds, effect):
    rng = np.random.default_rng(1)
    ours, theirs = (scores(rng, count, SEED_EFFECTS[effect], own_view=1.0) for count in seeds)
    rate = np.mean([each.low < 0.2 < each.high for each in estimates(ours + 0.2, theirs)])
    print(f"{seeds} seeds, {effect} effect: covered in {rate:.1%}")
    assert 0.95 - SLACK < rate < 0.997


def test_two_seeds_that_pick_equally_many_results_are_not_taken_for_certainty():
    rng = np.random.default_rng(2)
    ours, theirs = rng.random((2, TRIALS, 40, 2)) < 0.5
    assert np.mean([each.sign != 0 for each in estimates(ours, theirs)]) < 0.05


def test_the_detectable_difference_is_detected_four_times_in_five():
    rng = np.random.default_rng(3)
    ours, theirs = (scores(rng, 5, 0.05, own_view=1.0) for _ in range(2))
    found = estimates(ours, theirs)
    size = np.mean([each.detectable for each in found])
    power = np.mean([replace(each, mean=each.mean + size).sign == 1 for each in found])
    assert power == pytest.approx(0.8, abs=0.05)


def test_seeds_that_change_nothing_leave_students_paired_test():
    ours, theirs = np.random.default_rng(4).normal(size=(2, 50, 1))
    expected = stats.ttest_rel(ours[:, 0], theirs[:, 0])
    for copies in (1, 3):
        found = Estimate.difference(ours.repeat(3, axis=1), theirs.repeat(copies, axis=1))
        assert (found.low, found.high) == pytest.approx(tuple(expected.confidence_interval()))
        assert found.p_value == pytest.approx(expected.pvalue, rel=1e-4)
    assert Estimate.difference(ours, ours).p_value == 1


def test_a_random_member_gets_no_verdict_from_one_seed(league, tmp_path):
    def contributions(member, **settings):
        config = SMALL | settings | {"evaluate": {"contributions": True}}
        config["base_learners"] = {"logistic": {}, "other": member}
        result = run(config, matches=league, out=tmp_path)
        return result.record["random_models"], result.tables["contributions"]

    forest = {"model": "random_forest", "params": {"n_estimators": 3}}
    for seed in (0, 1):
        random, table = contributions(forest, seed=seed)
        assert random == ["ensemble", "other"]
        assert set(table["verdict"]) == {"needs more seeds"}
        assert table[["low", "high"]].isna().all(axis=None)
    for member, seeds in ((forest, 3), ("naive_bayes", 1)):
        _, table = contributions(member, seeds=seeds)
        assert (table["low"] < table["high"]).all()
