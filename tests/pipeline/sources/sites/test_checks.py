"""A download never makes the store worse, whichever site it comes from."""

from datetime import date

import pandas as pd
import pytest

from pitchcast.pipeline.matches.schema import GOALS, ODDS
from pitchcast.pipeline.sources.sites import checks
from pitchcast.pipeline.sources.sites.download import FOOTBALL_DATA, Entry, UnusableFileError
from support.leagues import generate_league
from support.sites import NOT_FOUND, fixturedownload_table, football_data_csv

SOURCES = ["football-data", "fixturedownload", "premierleague"]
FINISHED = ("--seasons", "2019/20")
THIS_YEAR = date.today().year - (date.today().month < 7)
RUNNING = ("--seasons", THIS_YEAR)
SEASON = generate_league(seasons=1, clubs=4, first_year=2019)
CSV = football_data_csv(SEASON).encode()
EARLIER = football_data_csv(generate_league(seasons=1, clubs=4, first_year=2018)).encode()
CUT_IN_A_ROW = CSV[: CSV.rindex(b"E0 Club") + 16]


def running(played):
    matches = generate_league(seasons=1, clubs=4, first_year=THIS_YEAR)
    matches.loc[played:, "date"] = pd.Timestamp(date.today()) + pd.to_timedelta(
        matches.index[played:] + 20, "D"
    )
    matches.loc[: played - 1, "date"] = pd.date_range(f"{THIS_YEAR}-06-20", periods=played)
    matches.loc[played:, GOALS] = None
    return matches


def results(outcome):
    return outcome.table["home_goals"].count()


@pytest.fixture
def old_store(data_dir):
    """Stores a finished season as pitchcast 0.1.0 did, whatever its content."""

    def store(content):
        folder = data_dir / "downloads" / "v1" / "football-data" / "E0"
        folder.mkdir(parents=True)
        (folder / "2019.csv").write_bytes(content)
        (folder / ".2019.csv.checked").write_text("2025-01-01T00:00:00+00:00")

    return store


@pytest.mark.parametrize("source", SOURCES)
def test_a_refresh_with_fewer_results_leaves_the_good_copy(fetch, sites, source):
    sites.matches = running(played=10)
    first = fetch(source, *RUNNING)
    for fewer in (2, 9):
        sites.matches = running(played=fewer)
        outcome = fetch(source, *RUNNING, refresh_hours=0)
        assert outcome.out == first.out
        assert f"has {fewer} results, and our copy has 10" in outcome.err
        assert "0 hours old" in outcome.err
    assert fetch(source, *RUNNING, "--offline").out == first.out
    sites.matches = running(played=11)
    assert results(fetch(source, *RUNNING, refresh_hours=0)) == 11


@pytest.mark.parametrize(
    ("source", "form"),
    [*((source, "feed") for source in SOURCES), ("fixturedownload", "page")],
)
def test_a_refresh_that_is_cut_anywhere_leaves_the_good_copy(fetch, sites, source, form):
    sites.matches = running(played=10)
    first = fetch(source, *RUNNING, fixturedownload_format=form)
    path = sites.requests[0]
    body = sites.answer(path, {"season": THIS_YEAR, "competition": "8"})[2]
    for length in (20, len(body) // 2, len(body) - 30):
        sites.files[path] = body[:length]
        outcome = fetch(source, *RUNNING, fixturedownload_format=form, refresh_hours=0)
        assert (outcome.out, "could not be refreshed" in outcome.err) == (first.out, True)


def test_a_refresh_that_lost_its_odds_is_refused_and_a_corrected_score_is_not(fetch, sites):
    sites.matches = running(played=10)
    first = fetch("football-data", *RUNNING)
    sites.matches = running(played=11).drop(columns=[*ODDS, "closing_home"])
    assert fetch("football-data", *RUNNING, refresh_hours=0).out == first.out
    sites.matches = running(played=10).assign(away_goals=0)
    assert fetch("football-data", *RUNNING, refresh_hours=0).table["away_goals"].sum() == 0


def test_a_cut_list_of_fixtures_is_refused_and_a_shorter_one_is_not(fetch, sites):
    arguments = ("football-data", *RUNNING, "--fixtures")
    sites.matches = running(played=6)
    first = fetch(*arguments)
    body = sites.answer(path := "/football-data/fixtures.csv", {})[2]
    sites.files[path] = body[:-12]
    assert fetch(*arguments, refresh_hours=0).out == first.out
    sites.files[path] = b"".join(body.splitlines(keepends=True)[:2])
    assert len(fetch(*arguments, refresh_hours=0).table) == 7


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("sent", [6, 11])
def test_a_short_finished_season_is_asked_for_until_it_is_whole(fetch, sites, source, sent):
    sites.matches = SEASON[:sent]
    assert f"has only {sent} results" in fetch(source, *FINISHED).err
    sites.matches = SEASON
    outcome = fetch(source, *FINISHED)
    assert (results(outcome), "incomplete" in outcome.err) == (12, False)
    sites.requests.clear()
    assert (fetch(source, *FINISHED, refresh_hours=0).out, sites.requests) == (outcome.out, [])


def test_statistics_that_a_finished_season_lacked_are_asked_for_again(fetch, sites):
    sites.matches = SEASON
    sites.intercept = lambda path: path == "/api/v3/matches/7/stats" and NOT_FOUND
    assert "no statistics for 1 of its matches" in fetch("premierleague", *FINISHED).err
    sites.intercept = lambda path: None
    assert fetch("premierleague", *FINISHED).table["home_shots"].count() == 12


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("kept", [slice(None), slice(8, None)], ids=["whole", "its spring"])
def test_the_season_before_is_never_stored(fetch, sites, data_dir, source, kept):
    sites.matches = generate_league(seasons=1, clubs=4, first_year=2018)[kept].assign(
        season="2019/20"
    )
    outcome = fetch(source, *FINISHED)
    assert (outcome.status, "no matches of that season" in outcome.err) == (3, True)
    assert not list(data_dir.rglob("2019.*"))


def test_one_clubs_page_is_whole_with_that_clubs_matches(fetch, sites):
    own = SEASON[(SEASON[["home_team", "away_team"]] == "E0 Club 00").any(axis=1)]
    arguments = ("fixturedownload", *FINISHED, "--club", "E0 Club 00")
    for sent, is_short in ((own[:5], True), (own, False)):
        page = fixturedownload_table(sent).to_html(index=False).encode()
        sites.files["/fixturedownload/results/epl-2019/e0-club-00"] = page
        assert ("incomplete" in fetch(*arguments).err) == is_short


@pytest.mark.parametrize(
    "content",
    [football_data_csv(SEASON[:6]).encode(), CUT_IN_A_ROW, EARLIER, b""],
    ids=["half", "cut in a row", "the season before", "empty"],
)
def test_a_bad_season_in_an_old_store_mends_itself(fetch, sites, old_store, content):
    old_store(content)
    sites.matches = SEASON
    assert results(fetch("football-data", *FINISHED)) == 12


def test_a_whole_season_in_an_old_store_is_not_fetched_again(fetch, sites, old_store):
    old_store(CSV)
    assert (results(fetch("football-data", *FINISHED)), sites.requests) == (12, [])


def test_a_damaged_file_in_the_store_is_never_used(fetch, old_store):
    old_store(CUT_IN_A_ROW)
    for outcome in (fetch("football-data", *FINISHED, "--offline"), fetch("local")):
        assert (outcome.status, "breaks off in the middle of a row" in outcome.err) == (3, True)


def test_real_seasons_of_odd_lengths_are_whole_until_they_are_cut(real_data):
    for season in ("9495", "0304", "1920", "2021", "2526"):
        for league in ("B1", "SC0"):
            if not (path := real_data / "football-data" / season / f"{league}.csv").exists():
                continue
            year = int(season[:2]) + (1900 if season > "90" else 2000)
            entry, content = Entry(FOOTBALL_DATA, league, f"{year}.csv"), path.read_bytes()
            is_short = bool(checks.summarise(entry, content).shortfall)
            assert is_short == (season == "2526"), path  # Its samples stop in early May.
            half = content[: content.index(b"\n", len(content) // 2)]
            assert checks.summarise(entry, half + b"\n").shortfall, path
            with pytest.raises(UnusableFileError):
                checks.summarise(entry, half[:-20])
