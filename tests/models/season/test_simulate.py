"""Season simulation, against exact answers and a plain simulator."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

from pitchcast.models.dynamic import Outlook, TeamOutlook
from pitchcast.models.dynamic.prices import goal_rates, score_grid
from pitchcast.models.outcomes import PROBABILITIES
from pitchcast.models.season import SeasonOdds, simulate

NOTHING = pd.DataFrame()


def outlook_of(pairs, supremacy=0.3, spread=0.0):
    """Fixtures among clubs whose strengths are each uncertain by `spread`."""
    fixtures = pd.DataFrame(map(tuple, pairs), columns=["home_team", "away_team"])
    fixtures.insert(0, "date", pd.date_range("2020-01-01", periods=len(pairs)))
    means, pace = np.full(len(pairs), supremacy), np.full(len(pairs), 0.3)
    fixtures[PROBABILITIES] = score_grid(means, pace).outcomes()
    fixtures["home_expected_goals"], fixtures["away_expected_goals"] = goal_rates(means, pace)
    dates, level = pd.DatetimeIndex(["2020-01-01"]), np.zeros((3, 4))
    return Outlook(fixtures, TeamOutlook(tuple("ABCD"), dates, *level, spread**2 * np.eye(4)))


def final_table(results, **rules):
    rows = [(home, away, int(x), int(y)) for home, x, y, away in results.split()]
    played = pd.DataFrame(rows, columns=["home_team", "away_team", "home_goals", "away_goals"])
    return simulate(outlook_of([]), played, NOTHING, seasons=2000, **rules)


def order(odds):
    assert (odds.positions.max(axis=0) == 1).all()
    return "".join(odds.clubs[club] for club in odds.positions.argmax(axis=0))


@pytest.mark.parametrize(
    ("results", "tie_breaks", "expected"),
    [
        ("A10B B50C D10A D10C", ["goal_difference"], "DBAC"),
        ("A10B B50C D10A D10C", ["head_to_head", "goal_difference"], "DABC"),
        ("A43C B20D", ["goals_for"], "ABCD"),
        ("A43C B20D", ["goal_difference"], "BACD"),
        ("A10C B00C B00C B00D", ["wins"], "ABCD"),
        ("A10B B30C C10A A90D B10D C10D", ["head_to_head"], "BACD"),
    ],
)
def test_tie_breaks(results, tie_breaks, expected):
    assert order(final_table(results, tie_breaks=tie_breaks)) == expected


def test_clubs_that_nothing_separates_draw_lots():
    np.testing.assert_allclose(final_table("A11B").positions, 0.5, atol=0.04)


def test_deductions_come_off_the_points():
    odds = final_table("A10B", deductions={"A": 4})
    assert order(odds) == "BA"
    assert odds.expected_points.tolist() == [-1, 0]


def test_outcomes_occur_as_often_as_the_given_probabilities():
    outlook = outlook_of(["AB", "CD"], spread=0.5)
    probabilities = np.array([[0.1, 0.2, 0.7], [0.6, 0.4, 0]])
    odds = simulate(
        outlook, NOTHING, outlook.forecasts[::-1], seasons=45_000, probabilities=probabilities[::-1]
    )
    frequencies = (odds.points[[0, 2], :, None] == [3, 1, 0]).mean(axis=1)
    np.testing.assert_allclose(frequencies, probabilities, atol=0.008)


def test_points_and_places_match_a_plain_simulator():
    pairs = [home + away for home in "ABCD" for away in "ABCD" if home != away] * 2 + ["AB"] * 3
    seasons, rng = 20_000, np.random.default_rng(0)
    strength = dict(zip("ABCD", rng.normal(0, 0.4, (4, seasons)), strict=True))
    merit = {club: np.zeros(seasons) for club in "ABCD"}
    probabilities = []
    for home, away in pairs:
        half = (0.3 + strength[home] - strength[away]) * np.exp(0.27 - 0.3) / 2
        margin = rng.poisson(np.exp(0.3 + half)) - rng.poisson(np.exp(0.3 - half))
        probabilities.append([(margin > 0).mean(), (margin == 0).mean(), (margin < 0).mean()])
        for club, lead in ((home, margin), (away, -margin)):
            merit[club] += 3 * (lead > 0) + (lead == 0) + lead / 1000
    merits = np.array(list(merit.values())) + rng.random((4, seasons)) / 1e5
    places = (-merits).argsort(axis=0).argsort(axis=0)

    outlook = outlook_of(pairs, spread=0.4)
    odds = simulate(
        outlook,
        NOTHING,
        outlook.forecasts,
        seasons=seasons,
        tie_breaks=["goal_difference"],
        probabilities=probabilities,
    )

    np.testing.assert_allclose(odds.expected_points, merits.round().mean(axis=1), atol=0.2)
    np.testing.assert_allclose(odds.points.std(axis=1), merits.round().std(axis=1), rtol=0.03)
    expected = (places[..., None] == np.arange(4)).mean(axis=1)
    np.testing.assert_allclose(odds.positions, expected, atol=0.015)


def test_the_seed_decides_the_seasons():
    outlook = outlook_of(["AB", "BA"], spread=0.2)
    first, again, other = (
        simulate(outlook, NOTHING, outlook.forecasts, seasons=50, seed=seed).points
        for seed in (1, 1, 2)
    )
    assert (first == again).all()
    assert (first != other).any()


def test_an_interval_leaves_out_the_nearest_tails():
    points = np.repeat([0, 1, 2, 3, 4], [4, 8, 76, 9, 3])[None]
    odds = SeasonOdds(("A",), np.ones((1, 1)), points)
    assert odds.points_interval(0.8).tolist() == [[2, 2]]
    assert odds.points_interval(0.9).tolist() == [[1, 3]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"deductions": {"Z": 3}}, "no match: Z"),
        ({"tie_breaks": ["corners"]}, "'corners' is not one of"),
        ({"probabilities": [[0.5, np.nan, 0.5]]}, "three probabilities"),
        ({"seasons": 0}, "At least one season"),
        ({"fixtures": outlook_of(["CD"]).forecasts}, "does not cover C v D"),
    ],
)
def test_bad_requests_are_explained(options, message):
    outlook = outlook_of(["AB"])
    with pytest.raises(ValueError, match=message):
        simulate(outlook, NOTHING, **{"fixtures": outlook.forecasts} | options)


def test_memory_does_not_grow_with_the_square_of_the_fixtures():
    def peak(fixtures):
        outlook = outlook_of(["AB", "CD"] * (fixtures // 2), spread=0.2)
        tracemalloc.start()
        simulate(outlook, NOTHING, outlook.forecasts, seasons=20)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(4000) < 4 * peak(1000)
