"""Leagues, cups and nations on one scale."""

import numpy as np
import pandas as pd
import pytest

from pitchcast.models.dynamic import DynamicStrength, scale
from pitchcast.models.dynamic.scale import RandomWalk, Scale, observe
from support.leagues import generate_league
from support.linked import KEYS, continent, nations

CLUBS = continent()
AFTER = CLUBS["date"].max() + pd.Timedelta(days=3)


@pytest.fixture(scope="module")
def model():
    return DynamicStrength().fit(CLUBS)


def tie(home, away, league="Continental Cup", date=AFTER, neutral=True):
    return pd.DataFrame(
        {"league": [league], "date": date, "home_team": home, "away_team": away, "neutral": neutral}
    )


def margin(forecast):
    return forecast["home_expected_goals"] - forecast["away_expected_goals"]


def test_the_scale_equals_a_gaussian_process_solved_in_one_batch():
    rng = np.random.default_rng(0)
    pairs = np.array([rng.choice(40, 2, replace=False) for _ in range(120)])
    days, values = np.sort(rng.integers(0, 900, 120)), rng.normal(size=120)
    filtered = Scale()
    entries = np.array([filtered.add(RandomWalk(0, 0.5, drift=0.3)) for _ in range(40)])
    for (first, second), day, value in zip(pairs, days, values, strict=True):
        observe([filtered.difference(first, second, day)], value, 1.5)

    sides = np.eye(40)[pairs[:, 0]] - np.eye(40)[pairs[:, 1]]
    kernel = sides @ sides.T * (0.5 + 0.09 * np.minimum.outer(days, days) / 365) + 1.5 * np.eye(120)
    shared = sides.T * (0.5 + 0.09 * days / 365)
    covariance = (0.5 + 0.09 * 1000 / 365) * np.eye(40) - shared @ np.linalg.solve(kernel, shared.T)
    centring = np.eye(40) - 1 / 40
    np.testing.assert_allclose(
        [*map(filtered.mean, entries)], shared @ np.linalg.solve(kernel, values)
    )
    np.testing.assert_allclose(
        filtered.covariance(entries, np.full(40, 1000)), covariance, atol=1e-12
    )
    np.testing.assert_allclose(
        filtered.variances_from_average(entries, 1000), np.diag(centring @ covariance @ centring)
    )


def test_cup_ties_rank_clubs_that_never_played_in_the_cup(model):
    table = model.ratings().set_index("team")
    levels = table.groupby("league")["rating"].mean()
    # The leagues lie 1.2 apart in supremacy, or 1.6 goals. So few ties leave that shrunk.
    assert 0.7 < levels["North"] - levels["South"] < 1.8
    assert model.forecast(tie("North 6", "South 6"))["p_home"].item() > 0.55
    np.testing.assert_allclose(table["attack"] + table["defence"], table["rating"])
    assert list(table.index[table["cup_only"]]) == ["Wanderers"]
    assert table.groupby("group")["rank"].agg(list).tolist() == [[*range(1, 18)], [*range(1, 9)]]


def test_a_tie_moves_both_leagues_and_no_unlinked_one(model):
    upset = tie("South 0", "North 0").assign(season="2016", home_goals=5, away_goals=0)
    before, after = (
        m.ratings(AFTER).set_index("team")["rating"]
        for m in (model, DynamicStrength().fit(pd.concat([CLUBS, upset])))
    )
    change = after - before
    assert change["South 0"] > change["South 7"] > 0 > change["North 7"] > change["North 0"]
    assert change["Island 0"] == pytest.approx(0, abs=1e-12)


def test_only_clubs_joined_by_matches_are_linked(model):
    assert model.linked("North 7", "South 7") and model.linked("Wanderers", "South 7")
    assert not model.linked("North 7", "Island 7") and not model.linked("North 7", "Nobody")


def test_doubt_is_greater_where_links_are_few(model):
    def variances(fitted):
        teams = ["North 6", "North 7", "South 7"]
        covariance = fitted.team_outlook(
            teams, pd.DatetimeIndex([AFTER]), "Continental Cup"
        ).covariance
        return [gap @ covariance @ gap for gap in np.array([[1, -1, 0], [1, 0, -1]])]

    (within, across), (_, barely) = (
        variances(model),
        variances(DynamicStrength().fit(continent(ties=1))),
    )
    assert within < across < barely


def test_a_cups_outlook_gives_its_forecasts(model):
    teams = ["North 1", "Wanderers", "South 2"]
    outlook = model.team_outlook(teams, pd.DatetimeIndex([AFTER]), "Continental Cup")
    for home, away in ((0, 1), (2, 0)):
        forecast = model.forecast(tie(teams[home], teams[away], neutral=False))
        supremacy = (
            outlook.strength[home] - outlook.strength[away] + outlook.advantage[[home, away]].sum()
        )
        assert forecast["supremacy"].item() == pytest.approx(supremacy)
        assert forecast["pace"].item() == pytest.approx(outlook.pace[[home, away]].sum())


@pytest.mark.parametrize("league", [None, "North"])
def test_a_visitor_from_another_league_is_compared_on_the_scale(model, league):
    expected = model.forecast(tie("North 6", "South 0"))
    found = model.forecast(tie("North 6", "South 0", league))
    assert found["supremacy"].item() == pytest.approx(expected["supremacy"].item())
    assert found["stakes"].item() == 0


@pytest.mark.parametrize(
    ("first", "second"),
    [("E0", "SC0"), ("E1", "Women's Super League"), ("BRA", "MEX"), ("Liga Norte", "Liga Sur")],
)
def test_namesakes_in_unrelated_leagues_stay_apart(first, second):
    one = generate_league(seasons=2, clubs=8, league=first)
    other = generate_league(seasons=2, clubs=8, league=second, seed=1)
    other = other.replace(f"{second} Club 03", f"{first} Club 03")
    other["date"] += pd.Timedelta(days=3)
    both, model = pd.concat([one, other], ignore_index=True), DynamicStrength()
    for league in (one, other):
        fixtures = league[KEYS][-40:]
        pd.testing.assert_frame_equal(
            model.walk_forward(both, fixtures), model.walk_forward(league, fixtures)
        )
    assert not model.fit(both).linked(f"{first} Club 01", f"{second} Club 01")


def test_a_namesake_first_taken_for_a_move_is_told_apart_when_both_play_on():
    one = generate_league(seasons=1, clubs=8, league="Liga Norte")
    other = generate_league(seasons=1, clubs=8, league="Liga Sur", seed=1)
    other = other.replace("Liga Sur Club 03", "Liga Norte Club 03")
    other["date"] += pd.Timedelta(days=14)
    model = DynamicStrength().fit(pd.concat([one, other]))
    assert not model.linked("Liga Norte Club 01", "Liga Sur Club 01")
    assert len(model.ratings()) == 16


def test_clubs_keep_their_record_between_two_halves_of_a_year_with_two_names():
    matches = generate_league(seasons=4, clubs=10)
    halves = matches.assign(
        league=np.where(matches["season"].isin(["2014/15", "2016/17"]), "Apertura", "Clausura")
    )
    one, two = (
        DynamicStrength().walk_forward(m, m[KEYS][270:285])["supremacy"] for m in (matches, halves)
    )
    assert np.corrcoef(one, two)[0, 1] > 0.9


@pytest.mark.parametrize(("teams", "league"), [(30, None), (90, "E0")], ids=["nations", "crowded"])
def test_teams_with_no_round_robin_are_rated(teams, league, monkeypatch):
    monkeypatch.setattr(scale, "MOST_CORRELATED", 64)
    matches, truth = nations(teams=teams, days=30)
    table = DynamicStrength().fit(matches.assign(league=league or matches["league"])).ratings()
    assert table["cup_only"].all()
    assert table.set_index("team")["rating"].corr(truth) > 0.9
    errors = (
        table.set_index("team").eval("rating / sd")
        - 1.31 * (truth - truth.mean()) / table.set_index("team")["sd"]
    )
    assert 0.5 < errors.std() < 1.6


def test_the_history_of_ratings_is_what_was_known_on_each_day():
    days = [CLUBS["date"][0], CLUBS["date"][40], AFTER]
    history = DynamicStrength().rating_history(CLUBS, days)
    assert list(history["date"].unique()) == days[1:]
    for day, table in history.groupby("date"):
        expected = DynamicStrength().fit(CLUBS[CLUBS["date"] < day]).ratings(day)
        pd.testing.assert_frame_equal(table.drop(columns="date").reset_index(drop=True), expected)


def test_ratings_of_a_day_already_learned_are_refused(model):
    with pytest.raises(ValueError, match="use `rating_history`"):
        model.ratings("2015-09-01")


def test_an_adjustment_moves_the_margin_by_its_goals_within_its_span(model):
    span = {"team": "North 0", "goals": -0.4, "first": str(AFTER.date()), "last": AFTER.date()}
    adjusted = DynamicStrength(adjustments=[span]).fit(CLUBS)
    day = pd.Timedelta(days=1)
    fixtures = pd.concat(
        [
            tie("North 0", "South 7"),
            tie("North 1", "North 0", "North"),
            tie("North 1", "North 2", "North"),
            tie("North 0", "South 7", date=AFTER + day),
            tie("North 0", "South 7", date=AFTER - day),
        ]
    )
    change = margin(adjusted.forecast(fixtures)) - margin(model.forecast(fixtures))
    np.testing.assert_allclose(change, [-0.4, 0.4, 0, 0, 0], atol=1e-9)
    pd.testing.assert_frame_equal(
        adjusted.walk_forward(CLUBS, fixtures), adjusted.forecast(fixtures)
    )
    with_it, without = (m.outlook(fixtures[1:2]).teams.strength for m in (adjusted, model))
    np.testing.assert_allclose(1.31 * (with_it - without), [-0.4, 0], atol=1e-3)


@pytest.mark.parametrize(
    ("adjustment", "message"),
    [
        ({"team": "A"}, "Number 1 has 'goals': field required"),
        ({"team": "A", "goals": "1"}, "'goals': input should be a valid number"),
        ({"team": "A", "goals": 1, "until": "2020-01-01"}, "'until'"),
        ({"team": "A", "goals": 1, "first": "2021-01-01", "last": "2020-01-01"}, "before 'first'"),
    ],
)
def test_a_bad_adjustment_is_named(adjustment, message):
    with pytest.raises(ValueError, match=message):
        DynamicStrength(adjustments=[adjustment]).fit(CLUBS)


def test_an_adjustment_for_a_misspelt_team_is_reported():
    model = DynamicStrength(adjustments=[{"team": "Wanderer", "goals": 1}]).fit(CLUBS[:60])
    with pytest.warns(UserWarning, match="Did you mean 'Wanderers'"):
        model.forecast(tie("North 0", "South 0"))


def test_a_club_keeps_its_record_through_a_season_known_only_from_its_cup_ties():
    matches = continent(seasons=3)
    matches = matches[(matches["league"] != "North") | (matches["season"] != "2016")]
    opening = matches[(matches["league"] == "North") & (matches["season"] == "2017")][:4]
    with_cup, without = (
        DynamicStrength().walk_forward(m, opening[KEYS])["supremacy"]
        for m in (matches, matches[(matches["league"] == "North") | (matches["season"] == "2015")])
    )
    np.testing.assert_allclose(with_cup, without, atol=0.25)
