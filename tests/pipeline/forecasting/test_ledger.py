import json
from datetime import date

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression

from pitchcast.pipeline import PitchcastError, run
from pitchcast.pipeline.config.loading import load_config
from pitchcast.pipeline.forecasting.config_hash import config_hash
from pitchcast.pipeline.forecasting.ledger import read_ledger, record

KEYS = ["league", "season", "date", "home_team", "away_team"]
ODDS = ["odds_home", "odds_draw", "odds_away"]


@pytest.fixture
def ledger(data_dir):
    return data_dir / "ledger.jsonl"


@pytest.fixture
def forecasts(league):
    return league.loc[400:402, KEYS].assign(p_home=0.5, p_draw=0.3, p_away=0.2)


@pytest.fixture
def score(league_csv, ledger, tmp_path):
    """The tables of a run that only scores a ledger of these lines."""

    def call(*lines, **settings):
        ledger.write_text("".join(lines))
        settings = {"workers": 1, "stages": ["matches", "ledger"]} | settings
        return run("forecast", matches=league_csv, out=tmp_path / "out", set=settings).tables

    return call


@pytest.fixture
def running_csv(league, tmp_path):
    """The league moved in time, so that five listed fixtures are tomorrow or later."""
    shift = pd.Timestamp(date.today()) + pd.Timedelta(days=1) - league["date"][425]
    years = league["season"].str[:4].astype(int) + (league["date"][360] + shift).year - 2018
    seasons = years.astype(str) + "/" + ((years + 1) % 100).astype(str).str.zfill(2)
    moved = league.assign(date=league["date"] + shift, season=seasons)
    path = tmp_path / "running.csv"
    pd.concat([moved[:425], moved.loc[425:429, KEYS + ODDS]]).to_csv(path, index=False)
    return path


@pytest.fixture
def forecast(command, running_csv):
    def call(*options):
        stages = "stages=[matches, schedule, features, split, stack, forecast, ledger]"
        settings = ["--set", "workers=1", "--set", stages]
        return command("run", "forecast", "--matches", running_csv, *settings, *options)

    return call


def line(match, days_before=1, **changes):
    """As pitchcast 0.1.0 wrote it."""
    made = match["date"] - pd.Timedelta(days=days_before)
    entry = {"format": 1, "made_at": f"{made:%Y-%m-%d}T09:00:00+00:00", "config_hash": "abc"}
    entry |= dict(match[KEYS]) | {"date": f"{match['date']:%Y-%m-%d}"}
    return json.dumps(entry | {"p_home": 0.5, "p_draw": 0.25, "p_away": 0.25} | changes) + "\n"


def test_each_config_records_its_dated_forecasts_once_unless_backdated(forecast, ledger):
    assert forecast("--as-of", date.today())[0] == 0
    assert not ledger.exists()
    forecast()
    first = ledger.read_text()
    assert [json.loads(line)["format"] for line in first.splitlines()] == [1] * 5
    forecast("--set", "information=results")
    both = ledger.read_text()
    assert both.startswith(first)
    assert read_ledger(ledger)["config_hash"].value_counts().tolist() == [5, 5]
    forecast()
    assert ledger.read_text() == both


def test_an_unwritable_ledger_costs_a_warning_and_not_the_forecast(forecast, tmp_path, monkeypatch):
    # Permissions do not stop the root user, but no one can make a folder inside a file.
    (tmp_path / "home").touch()
    monkeypatch.setenv("PITCHCAST_DATA_DIR", str(tmp_path / "home" / "data"))
    status, _, error = forecast("--out", "out")
    assert status == 0
    assert "ledger.jsonl" in error.replace("\n", "")
    assert len(pd.read_csv("out/forecast.csv")) == 25


def test_a_change_of_mind_is_recorded_and_so_is_the_way_back(ledger, forecasts):
    changed = forecasts.assign(p_home=[0.5, 0.5, 0.4], p_away=[0.2, 0.2, 0.3])
    assert [record(ledger, each, "a") for each in (forecasts, changed, forecasts)] == [3, 1, 1]


def test_odds_are_kept_when_they_appear_or_move(ledger, forecasts):
    priced = forecasts.assign(odds_home=[2.1, 1.9, np.nan], odds_draw=3.4, odds_away=3.6)
    runs = (forecasts, priced, priced, forecasts, priced.assign(odds_draw=[3.5, 3.4, 3.4]))
    assert [record(ledger, each, "a") for each in runs] == [3, 2, 0, 0, 1]
    assert read_ledger(ledger)[ODDS].dropna().to_numpy().tolist() == [
        [2.1, 3.4, 3.6],
        [1.9, 3.4, 3.6],
        [2.1, 3.5, 3.6],
    ]
    assert "NaN" not in ledger.read_text()


def test_a_linked_ledger_stays_a_link_and_its_target_grows(ledger, forecasts, tmp_path):
    ledger.symlink_to(target := tmp_path / "synced.jsonl")
    record(ledger, forecasts, "a")
    record(ledger, forecasts, "b")
    assert ledger.is_symlink()
    assert len(target.read_text().splitlines()) == 6


@pytest.mark.parametrize("permissions", [0o600, 0o664])
def test_a_ledger_keeps_its_permissions_as_it_grows(ledger, forecasts, permissions):
    record(ledger, forecasts, "a")
    ledger.chmod(permissions)
    mode = ledger.stat().st_mode
    record(ledger, forecasts, "b")
    assert len(ledger.read_text().splitlines()) == 6
    assert ledger.stat().st_mode == mode


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ({"date": "2019-01-05T15:00:00+00:00"}, "date is '2019-01-05T15"),
        ({"date": "2019-01-05 15:00"}, "date is '2019-01-05 15"),
        ({"season": 2018}, "season is 2018"),
        ({"home_team": None}, "home_team is None"),
        ({"made_at": "yesterday"}, "made_at is 'yesterday'"),
        ({"p_home": 45, "p_draw": 30, "p_away": 25}, "p_home is 45"),
        ({"p_draw": float("nan")}, "p_draw is nan"),
        ({"p_home": 0.9}, "sum to 1.4"),
        ({"odds_home": 0.4}, "odds_home is 0.4"),
        ({"format": 2}, "a later pitchcast"),
        ('{"format": 1}', "has no made_at"),
        ("[1]", "not a JSON object"),
        ("{oops", "Expecting property name"),
    ],
)
def test_a_damaged_line_is_named_and_nothing_changes(ledger, league, forecasts, damage, cause):
    match = league.loc[400]
    text = line(match) + (damage if isinstance(damage, str) else line(match, **damage))
    ledger.write_text(text)
    with pytest.raises(PitchcastError, match=f"ledger.jsonl, line 2: .*{cause}"):
        record(ledger, forecasts, "a")
    assert ledger.read_text() == text


def test_each_config_is_scored_on_its_last_entry_before_match_day(score, league):
    match = league.loc[400]
    tables = score(
        line(match, 5, p_home=0.1, p_away=0.65),
        line(match, 3, config_hash="other"),
        line(match, 1),
        line(match, 0, p_home=0.7, p_away=0.05),
    )
    margin = match["home_goals"] - match["away_goals"]
    rps = ((0.5 - (margin > 0)) ** 2 + (0.75 - (margin >= 0)) ** 2) / 2
    assert tables["ledger_matches"][["config_hash", "rps"]].to_numpy().tolist() == [["abc", rps]]
    assert tables["ledger_scores"]["matches"].tolist() == [1, 1]
    assert "ledger_closing_line_value" not in tables


def test_entries_still_count_after_an_alias_is_added(score, league):
    match = league.loc[400]
    tables = score(line(match), **{"matches.aliases": {match["home_team"]: "Rovers"}})
    assert tables["ledger_matches"]["home_team"].tolist() == ["Rovers"]


def test_closing_line_value_follows_its_formula(score, league):
    # At these odds the forecast of 50%, 25% and 25% rates the away side highest.
    odds = {"odds_home": 1.9, "odds_draw": 3.2, "odds_away": 4.5}
    lines = [line(league.loc[row], **odds) for row in range(400, 410)]
    table = score(*lines, line(league.loc[410]))["ledger_closing_line_value"].iloc[0]
    quoted = 1 / league.loc[400:409, ["closing_home", "closing_draw", "closing_away"]].to_numpy()
    values = quoted / quoted.sum(axis=1, keepdims=True) * [1.9, 3.2, 4.5] - 1
    assert table["matches"] == 10
    assert table["closing_line_value"] == pytest.approx(values[:, 2].mean())
    assert table["any_outcome"] == pytest.approx(values.mean())
    interval = stats.ttest_1samp(values[:, 2], 0).confidence_interval()
    assert (table["low"], table["high"]) == pytest.approx(interval)


def test_the_config_hash_follows_models_and_their_code_and_nothing_else(tmp_path):
    def hashed(**settings):
        return config_hash(load_config("forecast", overrides=settings).config)

    def with_file(name, code):
        (tmp_path / name).write_text(code)
        return hashed(**{"base_learners.mine.model": f"{tmp_path / name}:Mine"})

    assert hashed() == hashed(workers=3, league="D1", title="Mine", **{"forecast.days": 3})
    assert hashed() != hashed(**{"meta_learner.model": "naive_bayes"})
    assert with_file("a.py", "one") == with_file("b.py", "one") != with_file("a.py", "two")


def test_the_config_hash_tells_estimators_apart_by_their_settings():
    config = load_config("forecast").config

    def hashed(estimator):
        learner = config.meta_learner.model_copy(update={"params": {"estimator": estimator}})
        return config_hash(config.model_copy(update={"meta_learner": learner}))

    assert hashed(LogisticRegression()) == hashed(LogisticRegression())
    assert hashed(LogisticRegression()) != hashed(LogisticRegression(C=2))
