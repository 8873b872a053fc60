import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from pitchcast.pipeline import run
from support.leagues import generate_league
from support.runs import NO_REPORT

NINE = [
    "possession",
    "shots_on_target",
    "shots",
    "touches",
    "passes",
    "tackles",
    "clearances",
    "form",
    "rank",
]
SHRUNKEN = {
    f"{group}.{key}": value
    for group in ("base_learners", "meta_candidates")
    for key, value in {
        "svm.search.C": [0.01, 0.11],
        "random_forest.search.n_estimators": {"from": 1, "to": 8},
        "mlp.search": {"batch_size": [None], "width1": [2, 3], "width2": [2, 3], "epochs": [5, 10]},
        "lstm.search": {"hidden": [2], "steps": [3], "epochs": [5, 10]},
    }.items()
}


def test_the_reference_values_on_the_real_matches(real_data, tmp_path):
    settings = {f"base_learners.{name}": None for name in ("random_forest", "mlp", "lstm")}
    settings |= {"meta_candidates": None, "meta_learner.model": "logistic"}
    settings |= {"seeds": 1, "workers": 1, "stages": NO_REPORT}
    matches = real_data / "epl-match-stats.csv"
    tables = run("epl-published", matches=matches, out=tmp_path, set=settings).tables

    features = tables["features"]
    assert features["split"].value_counts().to_dict() == {
        "train": 3329,
        "validation": 740,
        "test": 740,
    }
    columns = [f"{side}_{name}" for side in ("home", "away") for name in NINE]
    assert list(features.columns[6:]) == [*columns, "label"]
    rows = features.set_index(["date", "home_team"]).sort_index()
    standing = ["home_form", "home_rank", "away_form", "away_rank", "label"]
    assert rows.loc[("2018-02-10", "Tottenham"), standing].tolist() == [2, 5, 0, 6, 2]
    assert rows.loc[("2019-01-03", "Man City"), standing].tolist() == [-1, 3, 5, 1, 2]
    assert rows.loc[("2018-02-10", "Tottenham"), "home_possession"] == 65.9
    assert rows.loc[("2019-01-03", "Man City"), "away_passes"] == 511

    right = (
        tables["metrics"].query("split == 'test'").set_index("model")["accuracy"] * 740
    ).round()
    assert (right["home_win"], right["rank"]) == (346, 397)
    assert abs(right["logistic"] - 404) <= 2
    assert abs(right["svm"] - 408) <= 2


def test_the_papers_seasons_get_its_numbered_tables_and_figures(tmp_path):
    generate_league(seasons=13, first_year=2006).to_csv(tmp_path / "matches.csv", index=False)
    settings = SHRUNKEN | {"seeds": 2, "workers": 1}
    result = run("epl", matches=tmp_path / "matches.csv", out=tmp_path / "out", set=settings)

    numbers = {path.name.split("_")[1] for path in result.folder.glob("tables/table_*.csv")}
    assert numbers == {f"{number:02}" for number in range(1, 11)}
    numbers = {path.name.split("_")[1] for path in result.folder.glob("figures/figure_*.png")}
    assert numbers == {"01", "02", "03", "04"}
    scores = result.tables["table_10_test_scores"].set_index("model")
    assert scores.loc["ensemble", "paper"] == 0.569
    assert scores.loc["random_forest", "rps_sd"] > 0
    assert scores.loc[["home_win", "rank"], "log_loss"].isna().all()
    assert result.tables["table_09_validation_accuracy"]["as_meta"].notna().sum() == 5

    members = result.tables["predictions"].query("split == 'test' and seed == 0")
    picks = members.pivot(index=["date", "home_team"], columns="model", values="predicted")
    five = picks[["logistic", "svm", "random_forest", "mlp", "lstm"]]
    assert result.tables["disagreement"]["disagreements"][0] == (five.nunique(axis=1) > 1).sum()


def test_the_quickstart_script_is_quiet_and_writes_what_is_promised(tmp_path):
    script = Path(__file__).parents[2] / "scripts" / "run.py"
    done = subprocess.run(
        [sys.executable, script, "quickstart", "--set", "seeds=1"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "Device: " in done.stdout
    assert all(line.endswith(")") for line in done.stderr.splitlines()), done.stderr
    out = tmp_path / "runs" / "quickstart"
    assert list(pd.read_csv(out / "predictions.csv").columns) == [
        *("league", "season", "date", "home_team", "away_team", "split", "model", "seed"),
        *("p_home", "p_draw", "p_away", "predicted", "actual"),
    ]
    metrics = pd.read_csv(out / "metrics.csv")
    assert list(metrics.columns) == [
        *("league", "model", "split", "seed", "matches", "accuracy", "rps", "log_loss", "brier")
    ]
    accuracy = metrics.query("split == 'test'").set_index("model")["accuracy"]
    assert accuracy["logistic"] > accuracy["home_win"]
    assert ">paper<" not in (out / "report.html").read_text()


@pytest.mark.parametrize("arguments", [["--help"], ["models"], ["run", "strengths-npb"]])
def test_tensorflow_is_imported_only_for_a_network(tmp_path, arguments):
    python = [sys.executable, "-X", "importtime", "-m", "pitchcast.pipeline.cli"]
    done = subprocess.run([*python, *arguments], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0
    assert "typer" in done.stderr
    assert " tensorflow" not in done.stderr
