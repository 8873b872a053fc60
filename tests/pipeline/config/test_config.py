import json

import pytest

from pitchcast.pipeline.config.layers import shipped_configs
from pitchcast.pipeline.config.loading import load_config
from support.runs import write_config


@pytest.mark.parametrize("name", shipped_configs())
def test_shipped_configs_load(name):
    assert load_config(name).config.stages[-1] == "report"


def test_set_takes_a_league_by_name_and_a_bare_colour():
    assert load_config("goals", overrides="league=EPL").config.leagues == ["EPL"]
    config = load_config("strengths", overrides=["strengths.colours.Arsenal=#ef0107"]).config
    assert config.strengths.colours["Arsenal"] == "#ef0107"


def test_a_config_extends_another_and_set_overrides_both(tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_text(
        "extends: epl\nseeds: 2\nbase_learners:\n  svm: null\n"
        "  lstm: {params: {hidden: 8, learning_rate: 1e-3}}\n  mlp: {model: naive_bayes}\n"
    )
    config = load_config(path, overrides=["seeds=3", "base_learners.logistic=null"]).config
    assert config.seeds == 3
    assert list(config.base_learners) == ["random_forest", "mlp", "lstm"]
    assert config.base_learners["lstm"].params == {"learning_rate": 0.001, "hidden": 8}
    assert list(config.base_learners["lstm"].search) == ["steps", "epochs"]
    assert config.base_learners["mlp"].search == config.base_learners["mlp"].params == {}
    # The meta-learners share YAML anchors with the base learners, and must not change with them.
    assert len(config.meta_candidates["mlp"].search) == 4


def test_steps_hit_decimal_values_exactly():
    values = load_config("epl").config.base_learners["svm"].grid()["C"]
    assert values == [hundredths / 100 for hundredths in range(1, 101)]


def test_paths_start_at_the_config_that_names_them(tmp_path):
    path = write_config(
        tmp_path, matches={"files": ["a.csv"]}, evaluate={"outside": {"x": "b.csv"}}
    )
    config = load_config(path).config
    assert config.matches.files == [str(tmp_path / "a.csv")]
    assert config.evaluate.outside["x"] == tmp_path / "b.csv"
    assert load_config(path, matches="c.csv").config.matches.files == ["c.csv"]


def test_the_recorded_config_runs_again(command, league_csv, tmp_path):
    config = write_config(tmp_path, base_learners={"svm": {"search": {"C": {"from": 1, "to": 2}}}})
    assert command("run", config, "--matches", league_csv)[0] == 0
    recorded = json.loads((tmp_path / "runs/mine/run.json").read_text())["config"]
    (tmp_path / "again.yaml").write_text(json.dumps(recorded))
    assert command("run", "again.yaml")[0] == 0
    first, again = (tmp_path / "runs" / name / "predictions.csv" for name in ("mine", "again"))
    assert first.read_bytes() == again.read_bytes()


def learner(**entry):
    return {"base_learners": {"one": entry}}


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"sedes": 2}, "sedes: unknown key. Did you mean 'seeds'?"),
        ({"features": {"from": 5}}, "features.from: unknown key. Did you mean 'form'?"),
        ({"seeds": "five"}, "seeds: found 'five', but it should be a valid integer"),
        ({"seeds": True}, "seeds: found True"),
        ({"device": "gpus"}, "device: 'gpus' is not allowed. Did you mean 'gpu'?"),
        ({"league": ""}, "league: expected a code"),
        ({"stages": ["matches", "featrues"]}, "stages: there is no stage 'featrues'. Did you mean"),
        ({"stages": ["matches", "split"]}, "stages: 'split' reads 'features'"),
        ({"split": {"test": "2018/20"}}, "split.test: '2018/20' is not a season"),
        (
            {"split": {"train": "..2016/17", "validation": "2016/17"}},
            "split.validation: 2016/17 overlaps",
        ),
        (
            {"split": {"test": "2030/31"}},
            "split.test: no match falls in 2030/31. The data hold 2014/15",
        ),
        ({"split": {"test": "2015/16"}}, "split.validation: it has 0 usable matches"),
        ({"features": {"last_match": ["shot"]}}, "Did you mean 'shots'?"),
        ({"information": "results"}, "features.last_match: this needs shots"),
        ({"base_learners": {"logistc": {}}}, "base_learners.logistc: there is no built-in model"),
        ({"base_learners": {"logistic": None}}, "To add one with its defaults, write {}"),
        ({"base_learners": {"market": {}}}, "closing odds are only a yardstick"),
        ({"meta_learner": {"model": "elo"}}, "a meta-learner must be a classifier"),
        (learner(model="svm", param={}), "one.param: unknown key. Did you mean 'params'?"),
        (learner(model="svm", params={"kernal": "rbf"}), "Did you mean 'kernel'?"),
        (learner(model="svm", search={"C": [1, -1]}), "one.search.C: The 'C' parameter"),
        (learner(model="svm", search={"C": {"form": 1, "to": 2}}), "Did you mean 'from'?"),
        (
            learner(model="lstm", params={"hidden": "4"}),
            "one.params.hidden: it should be a valid integer, not '4'",
        ),
        (learner(model="lstm", params={"steps": 0}), "it should be greater than 0"),
        (learner(model="sklearn.svm.SVCC"), "Did you mean 'SVC'?"),
        (learner(model="no_such_package.Model"), "cannot import 'no_such_package'"),
        (learner(model="sklearn.linear_model.Ridge"), "is not a model that picks outcomes"),
        (learner(model="absent.py:Model"), "absent.py: No such file"),
        (learner(model="svm", search={"C": {"from": 1, "to": 10**12}}), "100,000 values"),
        (
            learner(model="svm", search={key: {"from": 1, "to": 999} for key in ("C", "degree")}),
            "998,001 combinations",
        ),
    ],
)
def test_a_bad_config_names_its_file_and_key_before_training(
    command, league_csv, tmp_path, changes, expected
):
    status, _, error = command("run", write_config(tmp_path, **changes), "--matches", league_csv)
    assert status == 2
    assert expected in error
    assert "mine.yaml: " in error
    assert "Base learners" not in error


BILLION_LAUGHS = "a0: &a0 [x, x]\n" + "".join(
    f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}, *a{n - 1}]\n" for n in range(1, 30)
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("seeds: 1\nseeds: 2", "line 2: not valid YAML: the key 'seeds' appears twice"),
        ("split:\n\ttest: 2018", "line 2: not valid YAML"),
        ("title: !!python/object/apply:os.getcwd []", "could not determine a constructor"),
        ("title: 2024-13-45", "Put it in quotes"),
        ("- a list", "expected keys and values"),
        ("1: 2", "1: found 1"),
        ("extends: qickstart", "Did you mean 'quickstart'?"),
        ("extends: other.yaml", "extend each other without end"),
        ("a: &a [*a]", "once its aliases are expanded"),
        pytest.param(BILLION_LAUGHS, "once its aliases are expanded", id="aliases"),
        pytest.param("a: " + "[" * 5000 + "]" * 5000, "nested more than 20", id="nesting"),
        pytest.param("#" * 300_000, "at most 256,000 bytes", id="size"),
    ],
)
def test_bad_yaml_is_refused(command, tmp_path, text, expected):
    (tmp_path / "bad.yaml").write_text(text)
    (tmp_path / "other.yaml").write_text("extends: bad.yaml")
    status, _, error = command("run", "bad.yaml")
    assert (status, expected in error) == (2, True), error


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--set", "seeds"], "expected KEY=VALUE"),
        (["--set", "split.tets=2018"], "--set: split.tets: unknown key. Did you mean 'test'?"),
        (["--set", "base_learners.smv=null"], "Did you mean 'svm'?"),
        (["--set", "extends=goals"], "only a file can extend"),
        (["--as-of", "1/2/2024"], "expected a date such as"),
    ],
)
def test_bad_options_are_named(command, options, expected):
    status, _, error = command("run", "quickstart", *options)
    assert (status, expected in error) == (2, True), error
