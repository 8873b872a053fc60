"""No forecast may see its own day or later."""

import numpy as np
import pandas as pd
import pytest

from pitchcast.models.outcomes import PROBABILITIES
from pitchcast.pipeline import run
from pitchcast.pipeline.config.layers import shipped_configs
from pitchcast.pipeline.config.loading import load_config
from pitchcast.pipeline.evaluation.look_ahead import altered_from
from pitchcast.pipeline.runner.audit import audit_config
from pitchcast.pipeline.stacking.catalogue import BUILT_INS
from support import users_models
from support.runs import SMALL, write_config

STACKS = [name for name in shipped_configs() if "stack" in load_config(name).config.stages]
NETWORKS = {"mlp": {"batch_size": None}, "lstm": {"hidden": 2, "steps": 3}, "cnn": {}}


def shrunken(name):
    """Overrides that keep a config's models and searches, on fewer values and our seasons."""
    config = load_config(name).config
    settings = {"workers": 1, "seeds": 1, "information": "odds", "matches.seasons": None}
    settings |= {"league": "E0", "season.name": None}
    if config.split.refit == "never":
        settings["split"] = SMALL["split"]
    else:
        settings["split.test"] = "2017/18.."
    for group in ("base_learners", "meta_candidates"):
        for member, learner in getattr(config, group).items():
            settings[f"{group}.{member}.search"] = {k: v[:2] for k, v in learner.grid().items()}
            if member in NETWORKS:
                epochs = {} if "epochs" in learner.search else {"epochs": 10}
                settings[f"{group}.{member}.params"] = NETWORKS[member] | epochs
    return settings


@pytest.mark.parametrize("name", STACKS)
def test_no_shipped_config_looks_ahead(name, league_csv):
    audit = audit_config(name, matches=league_csv, overrides=shrunken(name))
    assert audit.leaks == []
    checked = audit.checks.groupby("name")["checked"].max()
    assert checked["ensemble"] > 40


@pytest.mark.parametrize("refit", ["never", "season"])
def test_no_built_in_model_looks_ahead(tmp_path, league_csv, refit):
    members = {name: {} for name in BUILT_INS if name not in {"pool", "team_news"}}
    members |= {name: {"params": params | {"epochs": 5}} for name, params in NETWORKS.items()}
    config = write_config(
        tmp_path,
        base_learners=members,
        meta_learner={"model": "pool"},
        information="odds",
        split={"validation_seasons": 1, "refit": refit},
    )
    audit = audit_config(config, matches=league_csv)
    assert audit.leaks == []
    assert set(members) <= set(audit.checks["name"])


def test_the_audit_alters_all_that_it_should_and_nothing_else(league):
    cut = league["date"][300]
    changed = altered_from(league, cut).ne(league).iloc[:, 5:]
    assert not changed[league["date"] < cut].any(axis=None)
    assert changed[league["date"] > cut].any().all()
    on_the_day = changed[league["date"] == cut].any()
    assert list(on_the_day.index[~on_the_day]) == ["odds_home", "odds_draw", "odds_away"]


def test_the_audit_catches_a_planted_leak(command, tmp_path, league_csv):
    members = {
        name: {"model": f"{users_models.__file__}:{name}"} for name in ("BaseRates", "Peeks")
    }
    config = write_config(tmp_path, base_learners=members)
    status, output, _ = command("audit", config, "--matches", league_csv)
    assert status == 1
    assert "depend on the future: Peeks" in output
    assert (
        command("audit", config, "--matches", league_csv, "--set", "base_learners.Peeks=null")[0]
        == 0
    )


def test_a_coming_fixture_gets_the_forecast_that_the_backtest_gives_it(
    tmp_path, league, league_csv
):
    day = league["date"][420]
    settings = {"workers": 1, "information": "odds", "base_learners.cnn.params.epochs": 5}
    stages = {
        "backtest": ["matches", "features", "split", "stack"],
        "forecast": ["matches", "schedule", "features", "split", "stack", "forecast"],
    }
    backtest, forecast = (
        run(
            name,
            matches=league_csv,
            out=tmp_path / name,
            as_of=as_of,
            set=settings | {"stages": stages[name]},
        )
        for name, as_of in (("backtest", None), ("forecast", day))
    )
    walked = backtest.tables["predictions"].query("model == 'ensemble' and date == @day")
    coming = forecast.tables["forecast"].query("date == @day")
    assert len(coming) > 1
    np.testing.assert_allclose(coming[PROBABILITIES], walked[PROBABILITIES], atol=1e-6)

    # The first fixture of a day has no other in its window, like one that is asked alone.
    asked = forecast.stack.predict(league[league["date"] == day].head(1))
    np.testing.assert_allclose(asked[PROBABILITIES], walked[PROBABILITIES].head(1), atol=1e-5)


def test_as_of_hides_the_future(tmp_path, league):
    day = league["date"][330]
    outputs = []
    for number, matches in enumerate([league, altered_from(league, day)]):
        matches.to_csv(path := tmp_path / f"{number}.csv", index=False)
        settings = {"workers": 1, "information": "odds", "season.simulations": 200}
        settings["stages"] = load_config("forecast").config.stages[:-1]
        outputs.append(
            run("forecast", matches=path, out=tmp_path / "out", as_of=day, set=settings).tables
        )
    for name in ("forecast", "season", "features", "predictions"):
        pd.testing.assert_frame_equal(outputs[0][name], outputs[1][name])
    assert set(outputs[0]["forecast"]["season"]) == {"2017/18"}
