"""What goal models and ratings share: thin histories, clubs that move, and bad input."""

import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.exceptions import ConvergenceWarning

from pitchcast.models import goals, ratings
from pitchcast.models.dynamic import DynamicStrength
from pitchcast.models.paired.walking import UnknownClubWarning
from support.leagues import generate_league

FITTED = [
    *(goals.Poisson, goals.DixonColes, goals.ZeroInflatedPoisson, goals.NegativeBinomial),
    *(goals.BivariatePoisson, ratings.BradleyTerry, ratings.Davidson),
]
every_model = pytest.mark.parametrize("model", [*FITTED, ratings.Elo, ratings.PiRatings])
every_kind = pytest.mark.parametrize(
    "model", [goals.DixonColes, ratings.Davidson, ratings.Elo, ratings.PiRatings]
)
pytestmark = pytest.mark.filterwarnings("error", "ignore:.*rated as a newcomer")
LEAGUE = generate_league(seasons=2)


def played(*rows):
    matches = pd.DataFrame(rows, columns=["home_team", "away_team", "home_goals", "away_goals"])
    return matches.assign(date=pd.date_range("2020-08-01", periods=len(rows)))


def edge(model, club, opponents, league):
    """The club's mean chance of winning less that of losing, home and away."""
    home = pd.DataFrame({"home_team": club, "away_team": opponents, "league": league})
    away = home.rename(columns={"home_team": "away_team", "away_team": "home_team"})
    return np.mean((model.predict_proba(home) - model.predict_proba(away)) @ [1, 0, -1]) / 2


def two_divisions(seasons):
    """Sixteen clubs of falling strength. Each summer the eighth and ninth change places."""
    rng = np.random.default_rng(1)
    rows, order = [], list(range(16))
    for year in range(2010, 2010 + seasons):
        for league, clubs in (("E0", order[:8]), ("E1", order[8:])):
            pairs = [(home, away) for home in clubs for away in clubs if home != away] * 4
            for number, (home, away) in enumerate(rng.permutation(pairs)):
                day = pd.Timestamp(year, 8, 1) + pd.Timedelta(days=number // 8 * 10)
                score = rng.poisson(
                    np.exp([0.4 + 0.08 * (away - home), 0.1 - 0.08 * (away - home)])
                )
                rows.append((league, day, f"Club {home}", f"Club {away}", *score))
        order[7], order[8] = order[8], order[7]
    columns = ["league", "date", "home_team", "away_team", "home_goals", "away_goals"]
    return pd.DataFrame(rows, columns=columns)


@every_model
def test_one_heavy_defeat_does_not_write_off_a_new_club(model):
    debut = played(("New", "E0 Club 01", 0, 6)).assign(date=pd.Timestamp("2016-08-15"), league="E0")
    fixture = pd.DataFrame({"home_team": ["New"], "away_team": ["E0 Club 02"]})
    assert model().fit(pd.concat([LEAGUE, debut])).predict_proba(fixture).min() > 0.08


@every_model
def test_unbeaten_and_winless_sides_keep_a_chance_of_every_result(model):
    matches = played(
        *[("Best", "Middle", 3, 0), ("Worst", "Middle", 0, 2), ("Worst", "Best", 0, 5)] * 6
    )
    chances = model().fit(matches).predict_proba(matches)
    assert chances.min() > 0.001
    assert chances[2].argmax() == 2


@pytest.mark.parametrize("model", FITTED)
@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(st.permutations("ABCD"), *[st.integers(0, 4) | st.integers(0, 99)] * 2),
        min_size=1,
        max_size=8,
    ),
    st.sampled_from([0, 0.1, 10]),
)
def test_any_few_results_give_probabilities(model, results, shrinkage):
    matches = played(*[(clubs[0], clubs[1], *score) for clubs, *score in results])
    fixtures = pd.DataFrame({"home_team": list("ABCDE"), "away_team": list("BCDEA")})
    # With no shrinkage there may be no maximum to converge to.
    with warnings.catch_warnings(
        action="error" if shrinkage else "ignore", category=ConvergenceWarning
    ):
        chances = model(shrinkage=shrinkage).fit(matches).predict_proba(fixtures)
    assert chances.min() >= 0
    assert chances.sum(axis=1) == pytest.approx(1)


@every_kind
# After one season nothing links the divisions, and the usual gap must stand in for this wide one.
@pytest.mark.parametrize(("seasons", "bound"), [(1, 0.1), (3, -0.15)])
def test_a_moved_club_is_judged_by_its_record_and_the_gap(model, seasons, bound):
    fitted = model().fit(two_divisions(seasons))
    upper, lower = ([f"Club {number}" for number in clubs] for clubs in (range(7), range(9, 16)))
    assert edge(fitted, "Club 15", upper, "E0") < edge(fitted, "Club 8", upper, "E0") < bound
    assert edge(fitted, "Club 0", lower, "E1") > edge(fitted, "Club 7", lower, "E1") > -bound


@every_kind
def test_a_stranger_starts_where_earlier_newcomers_ended_up(model):
    matches = two_divisions(6)
    lower = matches[matches["league"] == "E1"]
    upper = matches[matches["league"] == "E0"]
    middling_lower, middling_upper = ["Club 11", "Club 12"], ["Club 3", "Club 4"]
    # Seen alone, the upper division's newcomers are its worst clubs, and the lower one's its best.
    assert edge(model().fit(upper), "Stranger", middling_upper, "E0") < -0.1
    assert edge(model().fit(lower), "Stranger", middling_lower, "E1") > 0.1


@every_model
@pytest.mark.parametrize("leagues", [["E0"], ["E0", "E1"]])
def test_walking_equals_refitting_as_clubs_come_and_go(model, leagues):
    matches = two_divisions(3).query("league in @leagues").sample(frac=1, random_state=0)
    fixtures = matches[matches["date"].dt.month == 8].drop(columns=["home_goals", "away_goals"])
    walked = model().walk_forward(matches, fixtures)
    for day, rows in fixtures.groupby("date"):
        refitted = model().fit(matches[matches["date"] < day]).forecast(rows)
        pd.testing.assert_frame_equal(walked.loc[rows.index], refitted, atol=1e-5)


@every_kind
def test_a_misspelt_club_is_named(model):
    fixture = pd.DataFrame(
        {"home_team": ["Arsenl"], "away_team": ["Leeds"], "date": ["2021-01-01"]}
    )
    matches = played(("Arsenal", "Leeds", 1, 0))
    with pytest.warns(UnknownClubWarning, match="'Arsenl' .* Did you mean 'Arsenal'"):
        model().fit(matches).forecast(fixture)
    with pytest.warns(UnknownClubWarning, match="Arsenl"):
        model().walk_forward(matches, fixture)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (goals.Poisson(half_life_days=0), "Poisson: half_life_days .* greater than 0, not 0"),
        (goals.DixonColes(shrinkage=np.nan), "shrinkage .*, not nan"),
        (ratings.Elo(k="20"), "Elo: k should be a valid number, not '20'"),
        (ratings.PiRatings(carry_over=2), "carry_over .* equal to 1, not 2"),
    ],
)
def test_a_bad_setting_is_named_with_its_range(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(LEAGUE)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"home_goals": [1, np.nan]}, "Row 1, B v C, has no home_goals"),
        ({"away_goals": [-1, 0]}, "Row 0, A v B, has goals that are not a number from 0 to 99"),
        ({"away_goals": ["1", "P"]}, "Row 1, B v C, has goals that are not a number"),
        ({"away_team": ["B", "B"]}, "Row 1, B v B, has the same club on both sides"),
        ({"date": ["2024-02-01", "01/02/2024"]}, "Row 1, B v C, has a date that is not like"),
    ],
)
@pytest.mark.parametrize("model", [goals.Poisson, DynamicStrength])
def test_a_bad_row_is_named(model, change, message):
    with pytest.raises(ValueError, match=message):
        model().fit(played(("A", "B", 1, 0), ("B", "C", 2, 2)).assign(**change))


def test_other_column_types_give_the_same_forecast():
    retyped = LEAGUE.astype({"date": str, "home_team": "category", "home_goals": "Int64"})
    expected = goals.DixonColes().fit(LEAGUE).forecast(LEAGUE)
    model = goals.DixonColes(half_life_days=np.int64(270)).fit(retyped)
    pd.testing.assert_frame_equal(model.forecast(retyped), expected)
