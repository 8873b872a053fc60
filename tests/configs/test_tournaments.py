"""The shipped tournaments, run as users run them."""

import pytest

from pitchcast.pipeline import run

STAGES = ["matches", "schedule", "features", "split", "stack", "forecast", "simulate", "ledger"]
QUICK = {"workers": 1, "stages": STAGES, "season.simulations": 1000}


def tables(config, folder, since="2025..", **options):
    settings = QUICK | {"matches.seasons": since}
    return run(config, out=folder, offline=True, set=settings, **options).tables


def test_a_finished_world_cup_gives_its_outcome_and_its_opening_odds(tmp_path):
    found = tables("world-cup-2026", tmp_path)
    outcome, opening = (found[name].set_index("team") for name in ("tournament", "opening_odds"))
    assert outcome.filter(like="p_").isin([0, 1]).all(axis=None)
    assert outcome.index[:2].tolist() == ["Spain", "Argentina"]
    assert opening.filter(like="p_").sum().tolist() == pytest.approx([1, 32, 16, 8, 4, 2, 2])
    assert 0 < opening.loc["Spain", "p_title"] < 0.5
    assert found["forecast"].empty


def test_the_world_cup_on_a_morning_knows_only_the_ties_that_were_settled(tmp_path):
    found = tables("world-cup-2026", tmp_path, as_of="2026-07-11")
    odds = found["tournament"].set_index("team")
    assert found["forecast"]["home_team"].tolist() == ["Argentina", "Norway", "France"]
    assert odds.loc[["Spain", "Germany", "Paraguay"], "p_semi_finals"].tolist() == [1, 0, 0]
    assert odds.loc[["Germany", "Paraguay"], "p_round_of_16"].tolist() == [0, 1]
    assert (odds["p_title"] > 0).sum() == 6


def test_the_asian_cup_is_played_from_its_groups_with_the_hosts_at_home(tmp_path):
    found = tables("asian-cup-2027", tmp_path, since="2024..", as_of="2027-01-04")
    fixtures, odds = found["forecast"], found["tournament"]
    assert (len(fixtures), len(odds)) == (36, 24)
    assert "Saudi Arabia" not in {*fixtures["away_team"]}
    assert fixtures["drivers"].str.contains("venue").sum() == 3
    assert odds.filter(like="p_").sum().tolist() == pytest.approx([1, 16, 8, 4, 2])
    assert "unverified" in {*found["rules"]["unverified"]}


def test_the_champions_league_joins_cups_to_leagues(real_data, tmp_path):
    files = [real_data / "recorded-more" / "*league-202[34]_utc.csv"]
    files += [real_data / "football-data" / "2[34]2?" / "[ED][01].csv"]
    found = tables("champions-league", tmp_path, "2023/24..", matches=files, as_of="2025-02-20")
    odds, table = (found[name].set_index("team") for name in ("tournament", "season"))
    assert odds["p_round_of_16"].isin([0, 1]).all()
    assert odds.loc[["Paris SG", "Man City"], "p_round_of_16"].tolist() == [1, 0]
    assert odds.loc[["Liverpool", "Celtic"], "rated_on_cups_only"].tolist() == [False, True]
    assert table.loc["Liverpool", ["position_1", "p_top8"]].tolist() == [1, 1]
    assert len(found["forecast"]) == 16
