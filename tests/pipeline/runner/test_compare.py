import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from pitchcast.models.outcomes import PROBABILITIES
from pitchcast.pipeline import PitchcastError, compare
from pitchcast.pipeline.evaluation.comparison import holm
from pitchcast.pipeline.evaluation.intervals import Estimate

MATCHES = 400
TRUTH = np.random.default_rng(0).dirichlet([3, 2, 2], MATCHES)
RESULTS = np.array([np.random.default_rng(n).choice(3, p=p) for n, p in enumerate(TRUTH)])
LETTERS = np.array(["H", "D", "A"])


def write_run(folder, *, noise=0.0, seeds=(0,), rows=slice(None), member="elo", **facts):
    """A folder as the first release wrote it, whose forecasts are the truth blurred by noise."""
    frames = []
    for seed in seeds:
        chances = TRUTH * np.exp(noise * np.random.default_rng(seed).normal(size=TRUTH.shape))
        chances /= chances.sum(axis=1, keepdims=True)
        frame = pd.DataFrame(chances, columns=PROBABILITIES).assign(
            league="E0",
            season="2018/19",
            date=pd.date_range("2018-08-01", periods=MATCHES),
            home_team="NA",
            away_team="Leeds",
            split="test",
            model="ensemble",
            seed=seed,
            predicted=LETTERS[chances.argmax(axis=1)],
            actual=LETTERS[RESULTS],
        )
        frames.append(frame[rows])
    folder.mkdir(parents=True)
    pd.concat(frames).to_csv(folder / "predictions.csv", index=False)
    learner = {"model": None, "params": {}, "search": {}, "in_turn": []}
    config = {"seeds": len(seeds), "base_learners": {member: learner}}
    record = {"format": 1, "config": config, "meta_learner": {"pool": {}}} | facts
    (folder / "run.json").write_text(json.dumps(record))
    return folder


def log_losses(folder):
    chances = pd.read_csv(folder / "predictions.csv")[PROBABILITIES].to_numpy()
    return -np.log(chances[np.arange(len(chances)), RESULTS[: len(chances)]])


def test_runs_are_compared_on_the_matches_that_they_share(command, tmp_path):
    blurred = write_run(tmp_path / "blurred", noise=1.5)
    exact = write_run(tmp_path / "exact", rows=slice(300))
    worse = write_run(tmp_path / "worse", noise=4)
    status, out, _ = command("compare", blurred, exact, worse, "--json")

    assert status == 0
    rows = pd.DataFrame(json.loads(out)["tables"]["differences"]).set_index(["variant", "metric"])
    found = rows.loc["exact", "log_loss"]
    ours, theirs = log_losses(exact), log_losses(blurred)[:300]
    assert (found["matches"], found["difference"]) == (300, pytest.approx((ours - theirs).mean()))
    assert 1 < found["p_value"] / stats.ttest_rel(ours, theirs).pvalue < 6.01
    assert rows.loc["exact", "verdict"].tolist() == ["better"] * 3
    assert rows.loc["worse", "verdict"].tolist()[:2] == ["worse"] * 2
    assert (tmp_path / "runs" / "comparison" / "report.html").exists()


def test_holms_correction_on_a_worked_example():
    corrected, levels = holm(np.array([0.01, 0.04, np.nan, 0.03, 0.005]))
    np.testing.assert_allclose(corrected, [0.03, 0.06, np.nan, 0.06, 0.02])
    np.testing.assert_allclose(levels, [0.05 / 3, 0.05 / 2, 0.05, 0.05 / 2, 0.05 / 4])


def test_corrected_intervals_and_p_values_always_agree():
    rng, verdicts = np.random.default_rng(0), set()
    for _ in range(100):
        means, variances = rng.normal(scale=5, size=6), ((1.0, 99), (0.5, 4))
        corrected, levels = holm(np.array([Estimate(m, 100, variances).p_value for m in means]))
        for mean, p_value, level in zip(means, corrected, levels, strict=True):
            verdicts.add((Estimate(mean, 100, variances, level).sign != 0, bool(p_value < 0.05)))
    assert verdicts == {(True, True), (False, False)}


@pytest.mark.parametrize(
    ("run", "has_verdict"),
    [
        ({"member": "random_forest"}, False),
        ({"member": "mine.py:Model"}, False),
        ({"meta_learner": {"lstm": {}}}, False),
        ({"random_models": ["ensemble"]}, False),
        ({"member": "random_forest", "random_models": []}, True),
        ({"member": "random_forest", "seeds": range(5)}, True),
        ({"member": "logistic"}, True),
    ],
    ids=str,
)
def test_a_random_model_needs_several_seeds(run, has_verdict, tmp_path):
    folders = [write_run(tmp_path / "exact"), write_run(tmp_path / "blurred", noise=2, **run)]
    result = compare(folders, out=tmp_path / "out")
    rps = result.tables["comparison"].iloc[0]
    assert rps["verdict"] == ("worse" if has_verdict else "unclear")
    assert rps[["low", "high", "p_value"]].notna().tolist() == [has_verdict] * 3
    assert ("one seed gives no interval" in repr(result)) != has_verdict


def test_folders_of_one_name_are_told_apart_and_never_overwritten(tmp_path):
    first, second = write_run(tmp_path / "a" / "run"), write_run(tmp_path / "b" / "run")
    table = compare(first, second, out=tmp_path / "out").tables["comparison"]
    assert table.loc[0, ["variant", "against"]].tolist() == [str(second), str(first)]
    with pytest.raises(PitchcastError, match="holds the output of a run"):
        compare(first, second, out=first)


def replaced(name, old, new):
    return lambda folder: (folder / name).write_text((folder / name).read_text().replace(old, new))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (replaced("predictions.csv", "E0", "D1"), "no test match in common: one has E0 from 2018"),
        (replaced("predictions.csv", ",D\n", ",A\n"), "disagree on the result .* NA v Leeds"),
        (replaced("predictions.csv", "2018-08-02", "02/08/2018"), "line 3: expected a date"),
        (replaced("predictions.csv", ",", ";"), "predictions.csv cannot be read"),
        (replaced("predictions.csv", "test", "validation"), "no forecast of a test match"),
        (replaced("run.json", '"format": 1', '"format": 2'), "Upgrade pitchcast"),
        (replaced("run.json", "{", "["), "run.json is damaged"),
        (lambda folder: (folder / "run.json").unlink(), "holds no run.json"),
        (lambda folder: (folder / "predictions.csv").unlink(), "holds no predictions.csv"),
    ],
)
def test_runs_that_cannot_be_compared_get_the_reason(spoil, message, tmp_path):
    first, second = write_run(tmp_path / "first"), write_run(tmp_path / "second")
    spoil(second)
    with pytest.raises(PitchcastError, match=message):
        compare(first, second, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()
