"""Which league and season a row belongs to, whatever its file says or leaves out."""

from datetime import date

import pandas as pd
import pytest

from pitchcast import pipeline
from pitchcast.pipeline.matches.leagues import league_slug
from pitchcast.pipeline.matches.schema import GOALS, KEYS, ODDS
from pitchcast.pipeline.sources import read_matches
from support.leagues import generate_league

BARE = [*KEYS[2:], *GOALS]
ONLY_MATCHES = {"stages": ["matches", "report"], "workers": 1}


def season_of(name, **options):
    return generate_league(seasons=1, clubs=8, league=name, **options)


def leagues(*frames, **options):
    return read_matches(frames, **options).matches["league"].value_counts().to_dict()


@pytest.fixture(scope="module")
def premier_league():
    clubs = ["Arsenal", "Chelsea", "Everton", "Fulham", "Spurs", "Wolves", "Burnley", "Wimbledon"]
    return season_of("E0").replace({f"E0 Club {at:02}": club for at, club in enumerate(clubs)})


def test_a_file_with_no_league_takes_that_of_its_clubs(premier_league):
    amateurs = season_of("Vale")
    assert leagues(premier_league[BARE]) == {"E0": 56}
    assert leagues(amateurs[BARE]) == {"Unnamed": 56}
    assert leagues(amateurs[BARE], league="Sunday League") == {"Sunday League": 56}
    assert leagues(amateurs.head(30), amateurs[BARE].tail(26), season_of("D1")) == {
        "Vale": 56,
        "D1": 56,
    }


def test_other_clubs_over_the_same_days_are_another_league():
    vale, later, dale = season_of("Vale"), season_of("Vale", first_year=2015), season_of("Dale")
    found = leagues(vale[BARE], dale[BARE], later[BARE])
    assert (sorted(found), sorted(found.values())) == (["Unnamed", "Unnamed (2)"], [56, 112])


def test_numbered_divisions_are_englands_only_with_its_clubs(premier_league):
    england = pd.concat([premier_league.assign(tier=1), season_of("Low").assign(tier=2)])
    abroad = season_of("Vale").assign(tier=1)
    found = leagues(england[[*BARE, "tier"]], abroad[[*BARE, "tier"]])
    assert found == {"E0": 56, "E1": 56, "Division 1": 56}


def test_one_league_under_two_names_counts_once():
    results = season_of("Isles Cup")
    odds = results.head(20)[[*BARE, *ODDS]].assign(competition="IslesCup14")
    matches = read_matches([results[KEYS + GOALS], odds]).matches
    assert (len(matches), matches["odds_home"].count()) == (56, 20)


def test_files_that_name_different_sides_first_join():
    results = season_of("Isles Cup")[KEYS + GOALS]
    turned = results.head(1).set_axis([*KEYS[:3], "away_team", "home_team", *GOALS[::-1]], axis=1)
    matches = read_matches([results, turned.assign(odds_home=2, odds_draw=3, odds_away=4)]).matches
    assert matches[KEYS + GOALS].equals(results)
    assert matches.loc[0, ODDS].tolist() == [4, 3, 2]


def test_friendlies_may_be_played_again_on_any_day():
    def friendly(day, goals):
        return pd.DataFrame([["Friendly", day, "A", "B", goals, 1]], columns=["league", *BARE])

    double_header = pd.concat([friendly("1974-02-17", 2), friendly("1974-02-17", 0)])
    assert leagues(double_header, friendly("1974-05-01", 3), double_header) == {"Friendly": 3}


def test_a_womens_team_is_not_the_mens_of_its_name():
    men = season_of("E1").replace("E1 Club 00", "Reading")
    women = season_of("Women's League").replace("Women's League Club 00", "Reading")
    matches = read_matches(pd.concat([men, women])).matches
    homes = matches[matches["home_team"].str.startswith("Reading")].groupby("league")["home_team"]
    assert homes.agg(set).to_dict() == {"E1": {"Reading"}, "Women's League": {"Reading Women"}}
    assert "Reading" in set(read_matches(women).matches["home_team"])


def test_a_leagues_calendar_can_change():
    def weekly(first, last, season, goals):
        days = pd.date_range(first, last, freq="7D")
        clubs = {"home_team": days.strftime("Club %Y%j"), "away_team": "Guests"}
        return pd.DataFrame({"date": days, **clubs, "season": season}).assign(
            home_goals=goals, away_goals=goals
        )

    parts = {
        "2025": weekly("2025-02-14", "2025-12-06", "2025", 1),
        "2026": weekly("2026-02-06", "2026-06-06", "2026", 1),
        "2026/27": weekly("2026-08-08", "2026-09-30", "2026/2027", 1),
    }
    fixtures = weekly("2026-10-03", "2027-05-30", "", None)
    for league in ("JPN", "Vale League"):
        files = [pd.concat(parts.values()), fixtures]
        seasons = read_matches(files, league=league, today=date(2026, 10, 1)).matches["season"]
        expected = [name for name, part in parts.items() for _ in part.index]
        assert seasons.tolist() == expected + ["2026/27"] * len(fixtures)


def test_a_run_keeps_the_leagues_that_clubs_link_to_its_own(tmp_path):
    home, abroad, far = season_of("E0"), season_of("D1"), season_of("JPN")
    tie = home.head(1).assign(league="UEFA Champions League", away_team="D1 Club 00")
    options = {"matches": pd.concat([home, abroad, far, tie]), "out": tmp_path}
    result = pipeline.run("quickstart", set=ONLY_MATCHES, **options)
    assert result.tables["matches_read"]["league"].tolist() == ["D1", "E0", "UCL"]
    result = pipeline.run("quickstart", set=ONLY_MATCHES | {"league": "all"}, **options)
    assert result.tables["matches_read"]["league"].tolist() == ["D1", "E0", "JPN", "UCL"]


def test_any_name_is_safe_in_a_file_name():
    slugs = list(map(league_slug, ["E0", "../E0", "e0", "한빛리그", "누리리그", 'a"><b>']))
    assert slugs[0] == "E0" and len({slug.casefold() for slug in slugs}) == 6
    assert all(slug.isascii() and slug.replace("-", "").isalnum() for slug in slugs)
