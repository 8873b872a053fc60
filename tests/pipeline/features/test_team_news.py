import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pitchcast.pipeline import PitchcastError, add_team_news
from pitchcast.pipeline.features.team_news import NEWS_COLUMNS, FixtureNews
from pitchcast.pipeline.sources.players.schema import AFTER, EARLY, players_table
from support.players import league_with_players, star_of, unplayed_from

MATCHES, PLAYERS = league_with_players(seasons=2)
DAYS = list(MATCHES["date"].unique())
LAST = DAYS[-1]


def columns(matches, players, level):
    return FixtureNews(matches, players_table(players), level).columns


def scrambled(players, rows, names, seed=0):
    rng = np.random.default_rng(seed)
    players = players.copy()
    for name in names:
        # Within each side, so that it still has eleven starters.
        sides = players[rows].groupby(["date", "team"])[name]
        players.loc[rows, name] = sides.transform(rng.permutation)
    return players


@settings(max_examples=6)
@given(st.sampled_from(DAYS[1:-1]), st.sampled_from(["availability", "lineups"]), st.integers(0, 9))
def test_hidden_values_of_the_day_and_all_of_later_days_change_nothing(day, level, seed):
    hidden = AFTER if level == "lineups" else [*AFTER, "started"]
    altered = scrambled(PLAYERS, PLAYERS["date"] == day, hidden, seed)
    everything = [*EARLY, *AFTER, "started", "position"]
    altered = scrambled(altered, PLAYERS["date"] > day, everything, seed)
    before, after = columns(MATCHES, PLAYERS, level), columns(MATCHES, altered, level)
    is_known = MATCHES["date"] <= day
    pd.testing.assert_frame_equal(before[is_known], after[is_known], check_exact=True)
    assert not np.allclose(before[~is_known], after[~is_known])
    live = columns(unplayed_from(MATCHES, day), PLAYERS[PLAYERS["date"] <= day], level)
    pd.testing.assert_frame_equal(before[is_known], live, atol=1e-12)


@pytest.mark.parametrize(
    ("level", "name"), [("availability", "availability"), ("lineups", "started")]
)
def test_each_level_sees_its_own_news(level, name):
    altered = scrambled(PLAYERS, PLAYERS["date"] == LAST, [name])
    assert not np.allclose(*(columns(MATCHES, one, level).iloc[-1] for one in (PLAYERS, altered)))


def test_a_file_of_those_who_played_does_not_give_the_line_up_away():
    kept = ["date", "team", "player", "position", "price", "minutes"]
    other = scrambled(PLAYERS, PLAYERS["date"] == LAST, ["minutes"])
    other.loc[other["date"] == LAST, ["price", "position"]] = 99, "GK"
    found = [
        columns(MATCHES, one.loc[one["minutes"] > 0, kept], level)
        for one in (PLAYERS, other)
        for level in ("availability", "lineups")
    ]
    assert found[0]["news_importance"].iloc[-1] != 0
    for one in found[1:]:
        pd.testing.assert_frame_equal(found[0], one, atol=1e-12)


def test_a_line_up_that_never_changes_is_no_news():
    first = PLAYERS.groupby("player")[["started", "minutes"]].transform("first")
    news = columns(MATCHES, PLAYERS.assign(**first), "lineups")["news_premium"]
    changing = columns(MATCHES, PLAYERS, "lineups")["news_premium"]
    assert news.tail(12).abs().mean() < 0.1 * changing.tail(12).abs().mean()


def test_prices_may_be_in_any_unit_and_rows_in_any_order():
    other = PLAYERS.assign(price=1e6 * PLAYERS["price"]).sample(frac=1, random_state=0)
    found = columns(MATCHES.sample(frac=1, random_state=0), other, "availability").sort_index()
    pd.testing.assert_frame_equal(found, columns(MATCHES, PLAYERS, "availability"), atol=1e-9)


def test_matches_without_players_have_no_news():
    news = columns(MATCHES, PLAYERS[PLAYERS["date"] < LAST], "lineups")
    assert news.isna().all(axis=1).equals(MATCHES["date"] == LAST)
    assert columns(MATCHES, PLAYERS[:0], "lineups").isna().all(axis=None)


def test_once_line_ups_are_out_of_date_only_absences_count():
    is_old = PLAYERS["date"] < DAYS[-12]
    fit = PLAYERS[PLAYERS["date"] == LAST].assign(availability=1, transfers_in=0, transfers_out=0)
    news = columns(MATCHES, pd.concat([PLAYERS[is_old], fit]), "availability")
    assert (news.iloc[-1] == 0).all()


def test_a_date_may_be_a_day_out_but_another_opponent_is_reported():
    late = PLAYERS.assign(date=PLAYERS["date"] + pd.Timedelta(days=1))
    expected = columns(MATCHES, PLAYERS, "lineups")
    pd.testing.assert_frame_equal(columns(MATCHES, late, "lineups"), expected)
    wrong = PLAYERS.replace("E0 Club 01", "E0 Clubb 01")
    (note,) = FixtureNews(MATCHES, players_table(wrong), "lineups").notes
    assert any("Did you mean 'E0 Club 01'" in case for case in note.examples)


def test_fixtures_get_the_same_columns_apart_from_their_history():
    is_last = MATCHES["date"] == LAST
    fixtures = MATCHES.loc[is_last, ["date", "home_team", "away_team"]].astype("str")
    apart = add_team_news(fixtures, PLAYERS, history=MATCHES)
    together = add_team_news(MATCHES, PLAYERS)
    assert list(apart) == [*fixtures, *NEWS_COLUMNS]
    pd.testing.assert_frame_equal(apart[NEWS_COLUMNS], together.loc[is_last, NEWS_COLUMNS])
    with pytest.raises(PitchcastError, match="history="):
        add_team_news(fixtures, PLAYERS)
    with pytest.raises(PitchcastError, match="Did you mean 'lineups'"):
        add_team_news(MATCHES, PLAYERS, team_news="lineup")


def test_a_typed_absence_counts_against_its_club_alone():
    matches = unplayed_from(MATCHES, LAST)
    star = star_of(PLAYERS, matches["home_team"].iloc[-1])
    news = add_team_news(matches, PLAYERS[PLAYERS["date"] < LAST], absent=[star])
    assert news["news_premium"].iloc[-1] < -0.3
    assert np.isnan(news["news_premium"].iloc[-2])
