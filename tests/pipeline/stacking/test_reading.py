"""Frames as users have them give what the clean match table gives."""

import numpy as np
import pandas as pd
import pytest

from pitchcast.models.ratings import Elo
from pitchcast.pipeline import PitchcastError, Stack
from pitchcast.pipeline.matches.schema import GOALS, KEYS, ODDS
from support.leagues import generate_league

MATCH = ["date", "home_team", "away_team"]
FOOTBALL_DATA = dict(
    zip(
        ["league", *MATCH, *GOALS, *ODDS],
        ["Div", "Date", "HomeTeam", "AwayTeam", "FTHG", "FTAG", "B365H", "B365D", "B365A"],
        strict=True,
    )
)


def elo_stack(**options):
    return Stack({"elo": Elo()}, **options)


def test_fixtures_may_be_laid_out_as_the_matches_were(league):
    raw = league.assign(date=league["date"].dt.strftime("%d/%m/%Y"))[list(FOOTBALL_DATA)]
    raw = raw.rename(columns=FOOTBALL_DATA)
    stack = Stack({"odds": "bookmaker", "elo": Elo()}, information="odds").fit(raw[:365])
    expected = stack.predict(league.loc[365:369, [*KEYS, *ODDS]])
    assert expected["odds.p_home"].notna().all()
    for fixtures in (raw[365:370], league[365:370].set_index("date")):
        pd.testing.assert_frame_equal(stack.predict(fixtures), expected.set_axis(fixtures.index))
    np.testing.assert_allclose(stack.walk_forward(raw, raw[365:366]), expected.iloc[:1, 5:8])
    with pytest.raises(PitchcastError, match="'01/02/2019' can be read in more than one way"):
        stack.forecast(league.loc[[440], MATCH].assign(date="01/02/2019"))


def late_season():
    """The second season pauses in March, and ends in late July."""
    matches = generate_league(seasons=2, first_year=2018)[[*MATCH, *GOALS]]
    paused = matches["date"] > "2020-03-10"
    return matches.assign(date=matches["date"] + pd.to_timedelta(85 * paused, "D"))


def winter_tournament():
    matches = generate_league(seasons=2)[[*MATCH, *GOALS]]
    return matches.assign(tournament="Winter Cup", neutral=True)


@pytest.mark.parametrize("matches", [late_season(), winter_tournament()])
def test_an_update_gives_its_matches_the_seasons_that_a_fit_would(matches):
    updated = elo_stack().fit(matches[:120]).update(matches[120:])
    pd.testing.assert_frame_equal(updated.matches_, elo_stack().fit(matches).matches_)


def test_an_update_keeps_the_known_spellings_and_grounds(league):
    matches = league.loc[:99, [*KEYS, *GOALS]].assign(neutral=True)
    newer = matches.loc[90:, [*MATCH, *GOALS]]
    stack = elo_stack().fit(matches[:95])
    table = stack.update(newer.assign(home_team=newer["home_team"].str.upper())).matches_
    assert table["home_team"].tolist() == matches["home_team"].tolist()
    assert table["neutral"].tolist() == [True] * 95 + [False] * 5


def test_an_update_does_not_guess_among_several_leagues(league):
    stack = elo_stack().fit(pd.concat([league[:95], generate_league(league="E1")[:95]]))
    with pytest.raises(PitchcastError, match=r"\(E0, E1\), so newer matches need a `league`"):
        stack.update(league[95:100].drop(columns="league"))


def test_a_stack_without_results_has_only_its_forecasters_and_can_be_updated(league):
    stack = Stack({"elo": Elo(), "logistic": "logistic"})
    fixture = league.loc[[210], KEYS]
    expected = stack.fit(league[:200]).forecast(fixture)
    for empty in (stack.as_of("2000-01-01"), stack.fit(league[:0])):
        assert (list(empty.members_), empty.meta_) == (["elo"], None)
        pd.testing.assert_frame_equal(empty.update(league[:200]).forecast(fixture), expected)
