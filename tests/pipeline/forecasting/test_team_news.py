import json

import pandas as pd
import pytest

from pitchcast.models.outcomes import PROBABILITIES
from pitchcast.pipeline import PitchcastError, run
from pitchcast.pipeline.features import team_news_players
from pitchcast.pipeline.runner.audit import audit_config
from support.players import bootstrap_static, league_with_players, star_of

MATCHES, PLAYERS = league_with_players()
DAY = MATCHES["date"].unique()[-6]
EVE = DAY - pd.Timedelta(days=1)
FIXTURE = MATCHES[MATCHES["date"] == DAY].iloc[0]
HOME, AWAY = FIXTURE["home_team"], FIXTURE["away_team"]
STAR = star_of(PLAYERS, HOME)
SMALL = {
    "extends": "forecast",
    "stages": ["matches", "schedule", "features", "split", "stack", "forecast"],
    "workers": 1,
    "split": {"validation_seasons": 1},
    "base_learners": dict.fromkeys(["dixon_coles", "elo", "logistic"]),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Files in which the home side's best player misses `FIXTURE`, and a config beside them."""
    folder = tmp_path_factory.mktemp("news")
    is_star = (PLAYERS["name"] == STAR) & (PLAYERS["date"] == DAY)
    PLAYERS.assign(availability=PLAYERS["availability"].mask(is_star, 0)).to_parquet(
        folder / "players.parquet"
    )
    MATCHES.to_csv(folder / "matches.csv", index=False)
    files = {"players": {"files": ["players.parquet"]}, "matches": {"files": ["matches.csv"]}}
    (folder / "small.yaml").write_text(json.dumps(SMALL | files))
    return folder


def forecast(folder, day, **settings):
    overrides = {key.replace("_", ".", key.startswith("players")): v for key, v in settings.items()}
    result = run(folder / "small.yaml", as_of=day.date(), out=folder / "out", set=overrides)
    return result.tables["forecast"].set_index(["home_team", "away_team"]).loc[HOME, AWAY]


def predict(command, folder, day, *options):
    config = ["--config", folder / "small.yaml", "--as-of", day.date()]
    status, out, err = command("predict", HOME, AWAY, *config, "--json", *options)
    assert status == 0, err
    return pd.Series(json.loads(out))


@pytest.mark.parametrize("level", ["availability", "lineups"])
def test_run_predict_and_the_backtest_agree(folder, command, level):
    ran = forecast(folder, DAY, team_news=level)
    asked = predict(command, folder, DAY, "--set", f"team_news={level}")
    stages = {"stages": ["matches", "features", "split", "stack"], "team_news": level}
    tested = run(folder / "small.yaml", out=folder / "out", set=stages).tables["predictions"]
    tested = tested.query("model == 'ensemble' and date == @DAY and home_team == @HOME").iloc[0]
    for other in (asked, tested):
        assert other[PROBABILITIES].tolist() == pytest.approx(ran[PROBABILITIES].tolist())
    assert asked["team_news"] == ran["team_news"]
    assert ("announced line-ups" in ran["team_news"]) == (level == "lineups")


def test_tomorrows_rows_are_hidden_and_the_forecast_says_that_it_has_no_news(folder):
    blind, plain = forecast(folder, EVE), forecast(folder, EVE, team_news="none")
    assert blind["team_news"].startswith("No team news for this fixture. The latest on any club")
    assert "team_news" not in plain
    assert blind["p_home"] == pytest.approx(plain["p_home"], abs=0.01)


def test_a_typed_absence_is_named_with_what_it_costs(folder, command):
    before = predict(command, folder, EVE)
    after = predict(command, folder, EVE, "--absent", STAR.split()[1])
    change = 100 * (after["p_home"] - before["p_home"])
    assert change < -1
    assert f"{STAR} ({HOME}, out) {change:+.1f} points" in after["team_news"]
    assert "typed absences and the squads of" in after["team_news"]
    assert f"team news: {AWAY}" in after["drivers"]
    typed = forecast(folder, EVE, players_absent=[STAR])
    assert typed["team_news"] == after["team_news"]


def test_a_saved_snapshot_gives_news_until_it_is_stale(folder):
    squads = PLAYERS[PLAYERS["date"] == DAY]
    squads = squads.assign(availability=(squads["name"] != STAR).astype(float))
    files, texts = [folder / "players.parquet", folder / "bootstrap-static.json"], []
    for age in (2, 11):
        files[1].write_bytes(bootstrap_static(squads, DAY - pd.Timedelta(days=age), DAY))
        texts.append(forecast(folder, EVE, players_files=files)["team_news"])
    assert "2 days before the match" in texts[0]
    assert f"{STAR} ({HOME}, out) -" in texts[0]
    assert texts[1].startswith("No team news")
    assert "11 days before the match" in texts[1]


def test_mistakes_say_what_to_do(folder, command):
    config = ["--config", folder / "small.yaml", "--as-of", EVE.date()]
    status, _, err = command("predict", HOME, AWAY, *config, "--absent", STAR + "x")
    assert status == 2
    assert f"Did you mean {STAR} ({HOME})?" in " ".join(err.split())
    status, _, err = command("predict", HOME, AWAY, "--absent", STAR)
    assert (status, "players.files" in err) == (2, True)
    with pytest.raises(PitchcastError, match=r"players\.absent.*Did you mean"):
        forecast(folder, EVE, players_absent=[STAR + "x"])
    with pytest.raises(PitchcastError, match="needs a players table"):
        forecast(folder, EVE, team_news="lineups", players_files=[])


def test_the_audit_alters_the_players_too(folder, monkeypatch):
    def audit():
        overrides = {"stages": ["matches", "features", "split", "stack"], "cache": False}
        return audit_config(folder / "small.yaml", overrides=overrides).leaks

    assert audit() == []
    honest = team_news_players.rated

    def peeking(squads, sides):
        return honest(squads, sides).assign(share=squads["minutes"] / 90)

    monkeypatch.setattr("pitchcast.pipeline.features.team_news.rated", peeking)
    assert {"news_share", "team_news"} <= set(audit())
