"""The regression, the report, and the way into the stack."""

import sys

import numpy as np
import pandas as pd
import pytest

from pitchcast.pipeline import run
from pitchcast.pipeline.config.tracking import MassSettings, RegressionSettings, TrackingSettings
from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.matches.schema import KEYS
from pitchcast.pipeline.report.content import Figure, Table
from pitchcast.pipeline.tracking.covariates import build_design, information
from pitchcast.pipeline.tracking.loading import load, locate
from pitchcast.pipeline.tracking.masses import measure
from support.leagues import generate_league
from support.tracking import during

FIT = ("tracking", "mass", "regression")


def test_covariates_are_seen_from_the_player_s_own_goal(rows, tmp_path):
    # Red 1 keeps goal in the corner to his right. Ends change, so he does too.
    for period, sign in ((1, 1), (2, -1)):
        keeper = during(rows, "Red 1", period)
        rows.loc[keeper, "x"], rows.loc[keeper, "y"] = sign * (rows["time"] / 10 - 54), sign * -20
        rows.loc[during(rows, "ball", period), ["x", "y"]] = sign * 40, sign * 20
    rows.to_csv(tmp_path / "positions.csv", index=False)
    (tmp_path / "events.csv").write_text(
        "period,time,player,type\n1,20,Red 1,shot\n2,65,Red 1,shot"
    )
    settings = TrackingSettings(path=tmp_path)
    tracking = load(locate(settings), settings, seed=0)
    options = RegressionSettings(speed=True, second_half=True)
    design = build_design(tracking, measure(tracking, MassSettings()).log_mass, options)

    players = design.units["player"][design.unit_of_row].to_numpy()
    keeper, opponent = design.x[players == "Red 1"], design.x[players == "Blue 1"]
    assert keeper["shots"].tolist() == [0, 0] + [1] * 13 + [2]
    np.testing.assert_allclose(keeper["speed"], 0.1)
    assert list(keeper.columns[keeper.any()]) == ["intercept", "shots", "speed", "ball zone 9"]
    assert not opponent.filter(like="ball").any(axis=None)
    assert design.x.shape[1] == 19
    traits = design.traits[design.units["player"] == "Red 1"]
    assert traits.to_dict("list") == {
        "intercept": [1, 1],
        "FW": [0, 0],
        "DF": [0, 0],
        "GK": [1, 1],
        "second half": [0, 1],
    }


def test_coefficients_that_no_data_inform_are_flagged():
    x = np.array([[1, 1, 0, 0], [1, 1, 0, 1], [1, 1, 0, 2]], dtype=float)
    assert information(x).tolist() == ["partly", "partly", "no", "yes"]


def test_without_ball_or_events_only_player_zones_remain(analyse, rows, caplog):
    result = analyse(rows[rows["player"] != "ball"], stages=FIT)
    covariates = set(result.tables["player_coefficients"]["covariate"])
    assert covariates == {"intercept", *(f"player zone {zone}" for zone in range(2, 10))}
    assert "R-hat is not below 1.1" in caplog.text


def test_an_oversized_regression_is_refused(analyse, rows):
    with pytest.raises(InputError, match=r"Lower regression\.sweeps"):
        analyse(rows, stages=FIT, options={"regression.sweeps": 20_000, "regression.chains": 16})


def test_the_generated_match_is_labelled_everywhere(analyse):
    result = analyse(None, stages=FIT)
    assert "generated" in result.record["source"]
    for section in (section for section in result.sections if section.items):
        assert "generated" in section.title
        assert not section.headline or section.headline.startswith("Generated")
        for item in section.items:
            if isinstance(item, Table):
                assert set(item.frame["data"]) == {"generated"}
            if isinstance(item, Figure) and item.name == "mass_by_position":
                assert "generated" in item.draw().get_supxlabel()
    assert "team_mass" not in result.tables


def test_the_report_has_every_figure_and_keeps_names_as_text(analyse, rows):
    hostile = {"Red 9": "<script>$^$", "Reds": "=1+1"}
    options = {"mass.show_players": ["<script>$^$"], "regression.zones_across": 1}
    result = analyse(rows.replace(hostile), stages=(*FIT, "report"), options=options)
    assert {path.stem for path in (result.folder / "figures").iterdir()} == {
        *("mass_by_position", "mass_by_player", "mass_over_time", "mass_snapshot", "mass_zones"),
        *("player_coefficients", "position_coefficients"),
    }
    page = (result.folder / "report.html").read_text(encoding="utf-8")
    assert "not a rating of quality" in page
    assert "&lt;script&gt;$^$" in page
    assert "<script>$" not in page
    assert ",'=1+1," in (result.folder / "tables" / "player_mass.csv").read_text()


def test_figures_show_the_shooters_unless_told_otherwise(analyse, rows):
    shot = pd.DataFrame([{"period": 1, "time": 9, "player": "Blue 1", "type": "shot"}])
    result = analyse(rows, shot, stages=FIT)
    assert result.tables["player_coefficients"]["player"].iloc[0] == "Blue 1"
    with pytest.raises(InputError, match="Did you mean 'Blue 11'"):
        analyse(rows, options={"mass.show_players": ["Bleu 11"]})


def test_a_missing_extra_brings_its_install_command(analyse, monkeypatch):
    monkeypatch.setitem(sys.modules, "kloppy", None)
    with pytest.raises(InputError, match=r'needs kloppy.*pip install "\.\[tracking\]"'):
        analyse(None)


def test_team_mass_becomes_a_feature_of_the_club_s_next_match(analyse, rows, tmp_path):
    league = generate_league(seasons=3, clubs=8)
    league.to_csv(tmp_path / "league.csv", index=False)
    day, home, away = league.loc[70, ["date", "home_team", "away_team"]]
    rows = rows.replace({"Reds": home, "Blues": away})
    assert "team_mass" not in analyse(rows).tables
    result = analyse(rows, date=str(day.date()), home_team=home)
    masses = result.tables["player_mass"]
    home_mass = np.exp(masses.loc[masses["team"] == home, "log_mass"].mean())

    files = [tmp_path / "league.csv", result.folder / "tables" / "team_mass.csv"]
    config = tmp_path / "lagged.yaml"
    config.write_text(
        "stages: [matches, features, split]\n"
        "features: {last_match: [mass], skip_missing: true}\n"
        "split: {train: 2014/15, validation: 2015/16, test: 2016/17}"
    )
    # Other values, so that the median that fills the gaps is not the one under test.
    files.append(tmp_path / "earlier.csv")
    league.loc[:9, KEYS].assign(home_mass=2, away_mass=0.5).to_csv(files[-1], index=False)
    features = run(config, matches=files, out=tmp_path / "lagged").tables["features"]
    own = pd.concat(
        features[features[f"{side}_team"] == home].set_index("date")[f"{side}_mass"]
        for side in ("home", "away")
    ).sort_index()
    assert own[own.index > day].iloc[0] == pytest.approx(home_mass, abs=1e-6)
    assert own[day] != pytest.approx(home_mass, abs=1e-6)
