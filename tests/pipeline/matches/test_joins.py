from datetime import date
from itertools import permutations

import pandas as pd
import pytest

from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.matches.clubs import canonical_club
from pitchcast.pipeline.matches.leagues import pyramid
from pitchcast.pipeline.matches.schema import GOALS, KEYS, ODDS
from pitchcast.pipeline.sources import read_matches
from support.leagues import generate_league
from support.sites import football_data_csv

RESULTS = KEYS + GOALS
SHOTS = ["home_shots", "away_shots", "home_shots_on_target", "away_shots_on_target"]
LEAGUE = generate_league(seasons=2, clubs=8, first_year=2018)


@pytest.fixture
def read(tmp_path):
    """Reads frames or CSV text as files that are named in the order given."""

    def read(*tables, **options):
        paths = [tmp_path / f"{number}.csv" for number in range(len(tables))]
        for path, table in zip(paths, tables, strict=True):
            text = table if isinstance(table, str) else table.to_csv(index=False)
            path.write_text(text, encoding="utf-8")
        return read_matches(paths, **options)

    return read


def later(matches, days):
    return matches.assign(date=matches["date"] + pd.Timedelta(days=days))


def weekly(*stretches):
    """A match a week in each stretch of dates, and which stretch it is in."""
    days = [
        (day, at) for at, ends in enumerate(stretches) for day in pd.date_range(*ends, freq="7D")
    ]
    matches = pd.DataFrame(days, columns=["date", "stretch"])
    return matches.assign(home_team=matches.index, away_team="Guests", home_goals=1, away_goals=0)


def test_files_join_on_season_and_clubs_in_any_order(read):
    ours = LEAGUE[RESULTS + SHOTS]
    theirs = football_data_csv(LEAGUE.assign(**{name: LEAGUE[name] + 1 for name in SHOTS}))
    xg_alone = later(LEAGUE[["date", "home_team", "away_team", "home_xg", "away_xg"]], 5)
    columns = [*RESULTS, *SHOTS, *ODDS, "home_xg"]
    for files in permutations([ours, theirs, xg_alone]):
        matches, notes = read(*files)
        assert matches[columns].equals(LEAGUE[columns])
        assert {"shots_on_target, shots overruled by another file": len(LEAGUE)}.items() <= {
            note.reason: note.count for note in notes
        }.items()


def test_files_of_one_layout_give_the_same_table_in_either_order(read):
    other = LEAGUE.assign(home_corners=LEAGUE["home_corners"] + 1)
    assert read(LEAGUE, other).matches.equals(read(other, LEAGUE).matches)


def test_related_columns_come_from_one_file(read):
    ours = LEAGUE[RESULTS + SHOTS].assign(home_shots=60)
    ours.loc[0, "away_shots_on_target"] = None
    matches = read(ours, football_data_csv(LEAGUE)).matches
    assert matches.loc[0, SHOTS].equals(LEAGUE.loc[0, SHOTS])
    assert (matches.loc[1:, "home_shots"] == 60).all()


def test_files_that_disagree_on_a_score_are_an_error(read):
    wrong = LEAGUE.copy()
    wrong.loc[3, "away_goals"] = 9
    with pytest.raises(InputError, match=r"1.csv, row 5, column 'FTAG' has 9, but .*0.csv, row 5"):
        read(LEAGUE, football_data_csv(wrong))


def test_a_result_replaces_its_outdated_fixture(read):
    listed = later(LEAGUE[KEYS], -40)
    matches = read(listed, LEAGUE[RESULTS].head(70), today=date(2000, 1, 1)).matches
    assert len(matches) == len(LEAGUE)
    assert matches[RESULTS].dropna().reset_index(drop=True).equals(LEAGUE[RESULTS].head(70))


def test_a_fixture_with_a_mistyped_year_does_not_price_an_old_match(read):
    fixtures = pd.concat([later(LEAGUE.tail(3), 3000), LEAGUE.head(1)])[KEYS + ODDS]
    matches = read(LEAGUE[RESULTS], football_data_csv(fixtures), today=date(2021, 1, 1)).matches
    assert matches["odds_home"].notna().tolist() == [False] * len(LEAGUE) + [True] * 3


@pytest.mark.parametrize("code", ["SC0", "E0"])
def test_repeated_pairings_join_by_nearest_date(read, code):
    first = LEAGUE.head(56).assign(league=code)
    season = pd.concat([first, later(first.assign(home_goals=7.0), 10)], ignore_index=True)
    season = season.sort_values(["date", "home_team"], ignore_index=True)
    xg = later(season[[*KEYS, "home_xg", "away_xg"]].drop(index=0), 1)
    matches = read(season[RESULTS], xg).matches
    assert matches[RESULTS].equals(season[RESULTS])
    assert matches["home_xg"][1:].equals(season["home_xg"][1:])


def test_halves_of_a_scottish_season_are_different_matches(read):
    autumn = LEAGUE.head(20)[RESULTS].assign(league="SC0")
    assert len(read(autumn, later(autumn, 150)).matches) == 40


def test_meetings_on_different_days_are_different_matches(read):
    again = later(LEAGUE.head(1).assign(home_goals=8.0), 1)
    matches, [note] = read(pd.concat([LEAGUE, again]))
    assert (len(matches), note.action) == (len(LEAGUE) + 1, "warning")
    assert "row 114" in note.examples[0]


def test_a_play_off_is_a_match_of_its_own(read):
    matches, [note] = read(pd.concat([LEAGUE, later(LEAGUE.tail(1), 14)]))
    assert (len(matches), note.action) == (len(LEAGUE) + 1, "warning")


@pytest.mark.parametrize(
    ("stretches", "seasons"),
    [
        (
            [
                ("2019-07-19", "2020-03-09"),
                ("2020-06-17", "2020-07-29"),
                ("2020-09-12", "2021-05-23"),
            ],
            ["2019/20", "2019/20", "2020/21"],
        ),
        ([("2021-08-07", "2022-05-20"), ("2022-07-15", "2022-08-10")], ["2021/22", "2022/23"]),
        ([("2020-01-04", "2020-03-09"), ("2020-06-17", "2020-07-29")], ["2019/20", "2019/20"]),
        ([("2020-07-04", "2020-07-26")], ["2019/20"]),
        ([("2000-03-01", "2000-05-01"), ("2003-11-01", "2004-01-01")], ["1999/00", "2003/04"]),
        ([("2018-02-23", "2018-12-08"), ("2019-02-22", "2019-12-14")], ["2018", "2019"]),
    ],
)
def test_seasons_follow_the_breaks_in_play(read, stretches, seasons):
    matches = weekly(*stretches)
    assert read(matches).matches["season"].tolist() == [seasons[at] for at in matches["stretch"]]


def test_a_calendar_season_may_run_into_the_next_year(read):
    matches = weekly(("2020-08-08", "2021-02-26"), ("2021-05-29", "2021-12-10"))
    seasons = read(matches, league="BRA").matches["season"]
    assert seasons.tolist() == [str(2020 + at) for at in matches["stretch"]]


@pytest.mark.parametrize(
    "names", ["2018-2019 2019-2020", "18/19 19/20", "2018 2019", "2019 2020", "1819 1920", "S1 S2"]
)
def test_seasons_have_one_spelling(read, names):
    respelt = LEAGUE.replace(dict(zip(["2018/19", "2019/20"], names.split(), strict=True)))
    assert read(respelt).matches["season"].equals(LEAGUE["season"])


def test_seasons_limits_files_too(read):
    assert set(read(LEAGUE, seasons="2019/20..").matches["season"]) == {"2019/20"}
    with pytest.raises(InputError, match="run from 2018/19 to 2019/20"):
        read(LEAGUE, seasons="2001/02")


def test_a_date_outside_its_season_is_an_error(read):
    with pytest.raises(InputError, match=r"row 2, column 'date': 2008-.* in 2018/19"):
        read(later(LEAGUE.head(1), -3650))


@pytest.mark.parametrize(
    ("typed", "club"),
    [
        *((name, "Man United") for name in ("Man Utd", " man  utd. ", "Manchester United FC")),
        ("Brighton & Hove Albion", "Brighton"),
        ("The Red Devils", "Man United"),
        ("AFC Wimbledon", "AFC Wimbledon"),
        ("Real Sunday", "Real Sunday"),
        ("Sparta", "Sparta"),
    ],
)
def test_clubs_have_one_spelling(typed, club):
    assert canonical_club(typed, {"the red devils": "Man Utd", "Sparta": "Sparta"}) == club


def test_two_spellings_in_a_season_are_named(read):
    misspelt = LEAGUE.copy()
    club = misspelt.loc[5, "home_team"]
    misspelt.loc[5, "home_team"] = "Rovers"
    [warning] = read(misspelt).notes
    assert warning.examples[0].startswith(f"'Rovers' and '{club}' in E0 2018/19")
    assert read(misspelt, aliases={"Rovers": club}).matches[RESULTS].equals(LEAGUE[RESULTS])
    assert read(LEAGUE).notes == []


def test_a_spelling_that_breaks_a_join_is_an_error(read):
    with pytest.raises(InputError, match="aliases") as error:
        read(LEAGUE, football_data_csv(LEAGUE.replace("E0 Club 03", "Rovers")))
    assert '{"Rovers": "E0 Club 03"}' in str(error.value)


@pytest.mark.parametrize(
    ("wrong", "blanked"),
    [
        ({"home_corners": -1}, ["home_corners"]),
        ({"away_tackles": "lots"}, ["away_tackles"]),
        ({"away_passes": 300.5}, ["away_passes"]),
        ({"home_possession": 5}, ["home_possession", "away_possession"]),
        ({"home_shots_on_target": 59}, ["home_shots_on_target", "home_shots"]),
        (
            {"home_shots": 678, "away_shots": 643},
            list(
                LEAGUE.loc[:, "home_possession":"away_xg"].columns.drop(
                    "away_goals", errors="ignore"
                )
            ),
        ),
    ],
)
def test_impossible_statistics_are_blanked_and_the_match_stays(read, wrong, blanked):
    table = LEAGUE.astype(object)
    table.loc[4, list(wrong)] = list(wrong.values())
    matches, [note] = read(table)
    assert matches[RESULTS].equals(LEAGUE[RESULTS])
    assert set(matches.columns[matches.isna().any()]) == set(blanked)
    assert (note.action, note.count, "row 6" in note.examples[0]) == ("blanked", 1, True)


def test_pyramids():
    assert (pyramid("D2"), pyramid("JPN"), pyramid("MINE")) == (["D1", "D2"], ["JPN"], ["MINE"])
