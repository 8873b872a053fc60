"""The figures behind the forecast page: its history, ratings, odds and adjustments."""

import json
import re
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from pitchcast.models.goals import ScoreGrid
from pitchcast.models.outcomes import PROBABILITIES
from pitchcast.pipeline import PitchcastError, run
from pitchcast.pipeline.forecasting.history import changes
from pitchcast.pipeline.matches.schema import ODDS
from pitchcast.pipeline.report.content import Content
from pitchcast.pipeline.report.page import render_page
from pitchcast.pipeline.stacking.score_grids import with_margins_moved
from support.leagues import generate_league
from support.pages import DAY, OPTIONS

STAGES = ["matches", "schedule", "features", "split", "stack", "forecast", "simulate"]
ZONES = ["p_title", "p_top4", "p_relegation"]
MARGIN = "home_expected_goals - away_expected_goals"


@pytest.fixture
def forecast(matches_csv, tmp_path):
    def call(matches=matches_csv, as_of=DAY, **settings):
        settings = OPTIONS | {"stages": STAGES} | settings
        return run("forecast", matches=matches, out=tmp_path / "out", as_of=as_of, set=settings)

    return call


@pytest.fixture
def predict(command, matches_csv, result):
    """`predict` of the first coming fixture."""
    sides = result.tables["forecast"].iloc[0][["home_team", "away_team"]]
    settings = [f"--set={key}={json.dumps(value)}" for key, value in OPTIONS.items()]
    given = ("predict", *sides, "--matches", matches_csv, "--as-of", DAY, *settings)
    return lambda *options: command(*given, *options)


def text_of(result):
    """The page's words, without the cost of its figures."""
    info = SimpleNamespace(config=SimpleNamespace(title="", leagues=[], stages=[]), backdated=False)
    sections = [section for section in result.sections if section.order < 50]
    return BeautifulSoup(render_page(info, Content(sections), {}), "html.parser").main.parent.text


def test_the_history_is_what_earlier_runs_gave_and_ends_at_the_table(result, forecast):
    odds, ratings = (result.tables[f"{name}_history"] for name in ("season", "rating"))
    today, last_week = odds["date"].drop_duplicates().iloc[[-1, -2]]
    assert (today, odds["date"].min()) == (pd.Timestamp(DAY), pd.Timestamp("2018-08-15"))
    for day, tables in ((today, result.tables), (last_week, forecast(as_of=last_week).tables)):
        for history, name, columns in ((odds, "season", ZONES), (ratings, "ratings", ["rating"])):
            then = history[history["date"] == day].set_index("team")[columns]
            expected = tables[name].set_index("team").loc[then.index, columns]
            np.testing.assert_allclose(then, expected, atol=1e-3)


def test_a_change_within_the_luck_of_the_simulations_is_none():
    rng, truth = np.random.default_rng(0), np.linspace(0.01, 0.9, 100)

    def simulated(chances):
        found = pd.DataFrame({"p_title": rng.binomial(20_000, chances) / 20_000})
        return SimpleNamespace(chances=found, simulations=20_000)

    assert np.count_nonzero(changes(simulated(truth), simulated(truth))) <= 2
    np.testing.assert_allclose(changes(simulated(truth + 0.05), simulated(truth)), 0.05, atol=0.02)


def test_ratings_rank_the_leagues_teams_around_their_average(folder, result):
    ratings = pd.read_csv(folder / "ratings.csv")
    assert list(ratings)[:7] == ["team", "league", "rank", "rating", "attack", "defence", "sd"]
    assert ratings["rank"].tolist() == list(range(1, 11))
    assert ratings["rating"].is_monotonic_decreasing
    assert ratings["rating"].mean() == pytest.approx(0)
    np.testing.assert_allclose(ratings["attack"] + ratings["defence"], ratings["rating"])
    season = result.tables["ratings"].merge(result.tables["season"], on="team")
    assert season["rating"].corr(season["expected_points"] - season["points"]) > 0.8


def test_only_the_odds_that_were_known_stand_beside_ours(result, league, predict):
    fixtures = result.tables["forecast"]
    is_today = fixtures["date"] == DAY
    listed = league.loc[league["date"] == DAY, ODDS].to_numpy().tolist()
    assert sorted(fixtures.loc[is_today, ODDS].to_numpy().tolist()) == sorted(listed) != []
    assert fixtures.loc[~is_today, ODDS].isna().all(axis=None)
    assert text_of(result).count("Market odds") == len(listed)
    assert json.loads(predict("--json")[1])["odds_home"] == fixtures["odds_home"].iloc[0]


def test_an_adjustment_moves_everything_within_its_dates_and_is_declared(result, forecast, predict):
    before = result.tables["forecast"]
    team = before["home_team"].iloc[0]
    adjustments = [{"team": team.upper(), "goals": -0.5, "last": "2019-03-20"}]
    adjusted = forecast(adjustments=adjustments)
    after = adjusted.tables["forecast"]
    side = (before["home_team"] == team).astype(int) - (before["away_team"] == team)
    expected = -0.5 * side * (before["date"] <= "2019-03-20")
    assert 0 < np.count_nonzero(expected) < np.count_nonzero(side)
    np.testing.assert_allclose(after.eval(MARGIN) - before.eval(MARGIN), expected, atol=1e-6)
    assert f"adjustment: {before['away_team'].iloc[0]} +0.50" in after["drivers"].iloc[0]

    def change(name, column):
        old, new = (each.tables[name].set_index("team")[column] for each in (result, adjusted))
        return new[team] - old[team]

    assert change("ratings", "rating") == pytest.approx(-0.5)
    assert change("season", "expected_points") < -0.3
    note = f"{team} are made 0.5 goals a match weaker until 20 March 2019."
    assert note in text_of(adjusted)
    answer = json.loads(predict("--json", f"--set=adjustments={json.dumps(adjustments)}")[1])
    assert note in answer["notes"][-1]
    grid = result.stack.score_grid(before.head(1), adjustments)
    for found in ([answer[name] for name in PROBABILITIES], grid.outcomes()[0]):
        np.testing.assert_allclose(found, after[PROBABILITIES].iloc[0], atol=1e-5)


def test_a_short_adjustment_does_not_last_through_every_undated_pairing(forecast, league):
    known, team = league[league["date"] < DAY], league["home_team"].iloc[-1]
    adjustments = [{"team": team, "goals": 1, "last": "2019-03-07"}]
    fixtures = forecast(known, adjustments=adjustments).tables["forecast"]
    own = fixtures.loc[(fixtures[["home_team", "away_team"]] == team).any(axis=1), "drivers"]
    goals = own.str.extract(rf"adjustment: {team} \+([\d.]+)")[0].astype(float)
    # Ten days hold between one and two weekly matches.
    assert (len(goals), 1 < goals.sum() < 2) == (5, True)


@pytest.mark.parametrize(
    ("adjustment", "problem"),
    [
        ({"team": "E0 Twon 2017", "goals": 1}, "adjustments: .*Did you mean 'E0 Town 2017'"),
        ({"team": "A", "goals": 1, "first": "2019-02-01", "last": "2019-01-01"}, "before first"),
        ({"team": "A", "goals": -30}, "found -30"),
    ],
)
def test_a_bad_adjustment_is_refused(forecast, league, adjustment, problem):
    with pytest.raises(PitchcastError, match=problem):
        forecast(league, adjustments=[adjustment])


def test_moving_a_poisson_margin_multiplies_one_rate_and_divides_the_other():
    moved = with_margins_moved(ScoreGrid.poisson([1.0], [1.5]), np.array([1.75]))
    expected = ScoreGrid.poisson([2.0], [0.75])
    np.testing.assert_allclose(moved.probabilities, expected.probabilities, atol=1e-8)


def test_any_line_comes_from_the_grid_of_the_forecast(result, predict):
    row = result.tables["forecast"].iloc[0]
    cells = result.stack.score_grid(result.tables["forecast"].head(1)).probabilities[0]
    options = ("--total", 2.75, "--handicap", -0.25, "--score", "2-1")
    lines = pd.DataFrame(json.loads(predict(*options, "--json")[1])["lines"]).set_index("selection")
    three = row["p_over_2_5"] - row["p_over_3_5"]
    expected = {
        "over": [row["p_over_3_5"] + three / 2, three / 2],
        "home": [row["p_home"], row["p_draw"] / 2],
        "away": [row["p_away"] + row["p_draw"] / 2, row["p_draw"] / 2],
        "2-1": [cells[2, 1], 0],
    }
    found = lines.loc[list(expected), ["p_win", "p_push"]]
    np.testing.assert_allclose(found, list(expected.values()), atol=1e-5)
    np.testing.assert_allclose(lines.eval("p_win * fair_odds + p_push"), 1)
    assert f"{cells[2, 1]:.1%}" in predict(*options)[1].partition("2-1  ")[2]
    for option, bad in (("--total", "2.6"), ("--total", "nan"), ("--score", "2")):
        status, output, error = predict(option, bad)
        assert (status, output, error.startswith(f"Error: {option}: found")) == (2, "", True)


def test_leagues_share_a_ranking_only_if_matches_link_them(forecast):
    leagues = [generate_league(league=name, seasons=2, clubs=6) for name in ("E0", "D1")]
    apart = forecast(pd.concat(leagues), "2016-02-01", league=["E0", "D1"])
    assert apart.tables["ratings"]["rank"].tolist() == 2 * [1, 2, 3, 4, 5, 6]
    assert "cannot be put on one scale" in text_of(apart)

    ties = leagues[0][30:40].assign(league="UCL", away_team=leagues[1]["away_team"][30:40])
    ties["date"] += pd.Timedelta(days=4)
    linked = forecast(pd.concat([*leagues, ties]), "2016-02-01", league=["E0", "D1"])
    assert linked.tables["ratings"]["rank"].tolist() == list(range(1, 13))
    assert "the strongest of these 12 teams" in text_of(linked)


def test_a_tournament_has_its_groups_its_rounds_and_what_a_group_match_decides(tmp_path):
    settings = {"workers": 1, "stages": STAGES, "season.simulations": 500}
    settings["matches.seasons"] = "2025.."
    result = run("world-cup-2026", out=tmp_path, offline=True, as_of="2026-06-24", set=settings)
    text = text_of(result)
    assert re.findall(r"Group ([A-Z])\b", text) == list("ABCDEFGHIJKL")
    assert re.search(r"Round of 32\s+Round of 16\s+Quarter-finals\s+Semi-finals\s+Final\s", text)
    assert re.search(r"●●● (Bosnia and Herzegovina|Qatar): round of 32", text)
    assert len(result.tables["ratings"]) == 48
