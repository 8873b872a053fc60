import json
from collections import Counter

import pandas as pd
import pytest

from pitchcast.pipeline import PitchcastError, compare, run
from pitchcast.pipeline.config.experiments import expand
from pitchcast.pipeline.config.layers import shipped_configs
from pitchcast.pipeline.config.loading import load_config
from pitchcast.pipeline.config.schema import Config
from pitchcast.pipeline.execution.workers import Workers
from pitchcast.pipeline.runner import variants
from support.leagues import generate_league
from support.runs import NO_REPORT, SMALL, write_config

QUICK = SMALL | {"evaluate": {"importance": False}}
VARIANTS = {
    "base": {},
    "labels": {"meta_learner.inputs": "labels"},
    "no bayes": {"base_learners": {"naive_bayes": None}},
    "form": {"features.form": 2},
}
MODELS = """
from sklearn.linear_model import LogisticRegression

class Broken(LogisticRegression):
    def fit(self, X, y):
        raise RuntimeError("it broke")

class Chatty(LogisticRegression):
    def fit(self, X, y):
        import os
        print("epoch 1")
        os.write(1, b"epoch 2")
        return super().fit(X, y)
"""


@pytest.fixture(scope="module")
def experiment(league, tmp_path_factory):
    config = QUICK | {"variants": VARIANTS, "stages": [*NO_REPORT, "report"]}
    return run(config, matches=league, out=tmp_path_factory.mktemp("experiment"))


@pytest.fixture
def batches(monkeypatch):
    """The keys of the jobs that were really computed, as they were handed to the workers."""
    seen, original = [], Workers._finished

    def finished(self, jobs, conditions):
        seen.append([self.cache.key(job) for job in jobs.values()])
        return original(self, jobs, conditions)

    monkeypatch.setattr(Workers, "_finished", finished)
    return seen


@pytest.mark.parametrize("name", ["labels", "form"])
def test_a_variant_gives_what_it_gives_alone(experiment, name, league, tmp_path):
    alone = run(QUICK, matches=league, out=tmp_path, set=VARIANTS[name] | {"cache": False})
    for file in ("predictions.csv", "metrics.csv", "features.csv"):
        own = experiment.variants[name].folder / file
        assert own.read_bytes() == (alone.folder / file).read_bytes()


def test_one_report_leads_with_the_comparison(experiment):
    table = pd.read_csv(experiment.folder / "comparison.csv")
    assert list(table.columns) == [
        *("variant", "against", "metric", "difference", "low", "high", "p_value", "verdict")
    ]
    assert table["variant"].unique().tolist() == ["labels", "no bayes", "form"]
    assert set(table["against"]) == {"base"}
    metrics = pd.read_csv(experiment.folder / "metrics.csv").set_index("variant")
    scores = metrics.query("model == 'ensemble' and split == 'test'")
    for row in table.itertuples():
        expected = scores.loc[row.variant, row.metric] - scores.loc["base", row.metric]
        assert row.difference == pytest.approx(expected)
    assert experiment.tables["settings"].to_numpy().tolist() == [
        ["labels", "meta_learner.inputs", "labels", "probabilities"],
        ["no bayes", "base_learners", "[logistic]", "[logistic, naive_bayes]"],
        ["form", "features.form", "2", "5"],
    ]
    page = experiment.report.read_text("utf-8")
    assert page.index("Against base on") < page.index("could have detected")
    assert list(experiment.folder.glob("figures/forest_plot.*"))


def test_the_variants_can_be_compared_again_from_their_folders(experiment, tmp_path):
    again = compare(experiment.folder, out=tmp_path).tables["comparison"]
    pd.testing.assert_frame_equal(again, experiment.tables["comparison"], rtol=1e-6)


@pytest.mark.parametrize("where", [{"workers": 1}, {"cluster": "local"}], ids=str)
def test_no_fit_or_stage_is_repeated_with_the_cache_off(
    where, experiment, league, tmp_path, batches, monkeypatch
):
    from pitchcast.pipeline.stacking import data

    if "cluster" in where:
        pytest.importorskip("distributed")
    built, original = [], data.feature_table
    monkeypatch.setattr(data, "feature_table", lambda *a: built.append(1) or original(*a))
    monkeypatch.setenv("PITCHCAST_CACHE_DIR", str(tmp_path / "cache"))
    config = QUICK | where | {"cache": False, "variants": VARIANTS}
    result = run(config, matches=league, out=tmp_path / "out")

    counts = Counter(key for batch in batches for key in batch)
    # Two members on each of two sets of features, and four meta-learners.
    assert sorted(counts.values()) == [1] * 8
    assert len(built) == 2
    assert not (tmp_path / "cache" / "results").exists()
    pd.testing.assert_frame_equal(result.tables["comparison"], experiment.tables["comparison"])
    if where != {"workers": 1}:
        assert max(map(len, batches)) > 2, "the variants' jobs were not run side by side"


def test_a_shared_stage_reads_no_key_in_which_its_sharers_may_differ(league, tmp_path, monkeypatch):
    reads, stages = set(), []
    once, attribute = variants._SharedStages._once, Config.__getattribute__

    def watched_once(self, run, stage, extra, make):
        def watched_make():
            stages.append(stage)
            made = make()
            stages.pop()
            return made

        return once(self, run, stage, extra, watched_make)

    def watched_attribute(self, name):
        reads.update((stage, name) for stage in stages)
        return attribute(self, name)

    monkeypatch.setattr(variants._SharedStages, "_once", watched_once)
    monkeypatch.setattr(Config, "__getattribute__", watched_attribute)
    chain = [*NO_REPORT[:3], "select", *NO_REPORT[3:]]
    result = run(QUICK | {"stages": chain, "variants": {"only": {}}}, matches=league, out=tmp_path)
    assert "nothing to compare it with" in repr(result)
    assert ("tune", "tuning") in reads
    # Of the features, `matches` reads only `known_before`, which is part of its key.
    assert {(s, name) for s, name in reads if name in variants._UNREAD[s]} == {
        ("matches", "features")
    }


def test_variants_that_fail_are_named_and_the_others_finish(command, league_csv, tmp_path):
    (tmp_path / "configs").mkdir()
    (tmp_path / "configs" / "mine.py").write_text(MODELS)
    tried = {
        "crashes": {"meta_learner.model": "mine.py:Broken"},
        "base": {},
        "typo": {"seedz": 3},
        "earlier": {"split": {"validation": "2016/17", "test": "2017/18"}},
        "chatty": {"meta_learner.model": "mine.py:Chatty"},
    }
    config = write_config(tmp_path / "configs", **QUICK | {"variants": tried, "workers": 2})
    status, out, err = command("run", config, "--matches", league_csv, "--json")

    assert status == 2
    printed = json.loads(out)
    assert list(printed["failed"]) == ["crashes", "typo", "earlier"]
    assert "it broke" in printed["failed"]["crashes"]
    assert "mine.yaml: variants.typo: seedz: unknown key" in printed["failed"]["typo"]
    assert "no test match in common" in printed["failed"]["earlier"]
    assert "crashes; typo; earlier" in err
    pairs = {(row["variant"], row["against"]) for row in printed["tables"]["comparison"]}
    assert pairs == {("chatty", "base")}


def test_a_grid_crosses_the_named_variants_and_names_stay_in_the_folder(league, tmp_path):
    config = QUICK | {
        "variants": {"../Up": {}, "../up": {}},
        "grid": {"meta_learner.params.C": [1]},
    }
    result = run(config, matches=league, out=tmp_path / "out", set=["grid.baselines=[[], [rank]]"])
    assert list(result.variants) == [
        f"{name}, C=1, baselines={rules}"
        for name in ("../Up", "../up")
        for rules in ("[]", "[rank]")
    ]
    folders = {str(each.folder.resolve()).casefold() for each in result.variants.values()}
    assert len(folders) == len(list(tmp_path.glob("out/variants/*/run.json"))) == 4
    assert set(result.tables["comparison"]["p_value"]) == {1}
    last = result.variants["../up, C=1, baselines=[rank]"].record["config"]
    assert (last["meta_learner"]["params"], last["baselines"]) == ({"C": 1}, ["rank"])


def test_several_leagues_are_compared_on_all_their_matches(league, tmp_path):
    other = generate_league(seed=1).assign(league="D1")
    other[["home_team", "away_team"]] += " II"
    config = QUICK | {"league": ["E0", "D1"], "grid": {"meta_learner.params.C": [1, 0.01]}}
    result = run(config, matches=[league, other], out=tmp_path)
    metrics = result.variants["C=1"].tables["metrics"].query("model == 'ensemble'")
    assert set(metrics["league"]) == {"E0", "D1"}
    assert set(result.tables["differences"]["matches"]) == {metrics["matches"].sum()}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"grid": {"seed": 3}}, "seed needs a list of values"),
        ({"grid": {"seed": list(range(11)), "seeds": list(range(1, 11))}}, "110 variants"),
        ({"variants": {"a": {"workers": 2}}}, "variants.a: `workers` holds for the whole run"),
        ({"variants": {"a": None}}, "write {}"),
        ({"variants": {"a": ["seeds=3"]}}, "expected keys and values"),
        ({"variants": {"a": {}}, "stages": NO_REPORT[:-1]}, "need the `evaluate` stage"),
    ],
)
def test_what_cannot_be_run_is_refused_before_any_work(changes, message, tmp_path):
    with pytest.raises(PitchcastError, match=message):
        run(QUICK | changes, matches=tmp_path / "never-read.csv", out=tmp_path)
    assert not (tmp_path / "run.json").exists()


def test_the_shipped_variants_are_valid_and_can_be_dropped():
    for name in shipped_configs():
        loaded = load_config(name)
        if loaded.config.has_variants:
            points = expand(loaded.config.variants, loaded.config.grid).values()
            configs = {repr(loaded.variant(*each).config) for each in points}
            assert len(configs) == len(points)
    fewer = load_config("epl-follow-up", overrides=["variants.ratings=null"]).config.variants
    assert list(fewer) == ["paper", "probabilities", "rolling_means", "all_three"]
