"""The publishers' own files."""

from datetime import date

import pytest

from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.matches.schema import GOALS, KEYS
from pitchcast.pipeline.sources import read_matches


def test_all_of_football_data(real_data):
    matches, notes = read_matches(real_data / "football-data")
    assert len(matches) == matches["home_goals"].count() == 119_866
    assert matches.groupby(["league", "season"]).ngroups == 358
    assert matches.query("league == 'E0' and season == '2019/20'")["date"].max().month == 7
    assert "warning" not in {note.action for note in notes}


def test_three_sources_and_the_embedded_results_join(real_data, pitchcast, tmp_path):
    (tmp_path / "embedded.csv").write_text(pitchcast("fetch", "embedded", "--csv").out)
    names = ["epl-xg.csv", "football-data/*/E0.csv", "epl-match-stats.csv"]
    matches = read_matches(
        [tmp_path, *(real_data / name for name in names)], seasons="2006/07.."
    ).matches
    assert matches["season"].value_counts().tolist() == [380] * 20
    assert matches["home_xg"].count() == 4560
    ours = read_matches(real_data / "epl-match-stats.csv").matches
    columns = [*KEYS, *GOALS, "home_shots_on_target", "away_shots"]
    assert matches[columns].equals(ours[columns])


def test_seasons_pasted_into_one_file_read_like_the_files(real_data, tmp_path):
    files = sorted(real_data.glob("football-data/*/E0.csv"))
    (tmp_path / "all.csv").write_bytes(b"".join(path.read_bytes() for path in files))
    assert read_matches(tmp_path / "all.csv").matches.equals(read_matches(files).matches)


def test_a_users_scrape(real_data):
    matches, notes = read_matches(real_data / "users-own-scrape.csv")
    assert (len(matches), matches["home_passes"].count()) == (4558, 4557)
    [blanked] = [note for note in notes if note.action == "blanked"]
    assert blanked.examples[0].startswith("Everton v Tottenham, 2009-05-09")


def test_calendar_year_leagues(real_data):
    sizes = (
        read_matches(real_data / "football-data-extra").matches.groupby(["league", "season"]).size()
    )
    assert sizes["BRA"][["2016", "2020", "2021"]].tolist() == [379, 380, 380]
    assert sizes["JPN"][["2015", "2018"]].tolist() == [309, 309]


def test_every_recorded_table(real_data):
    paths = sorted((real_data / "recorded").glob("f*"))
    assert len(paths) == 23
    for path in paths:
        if "six-columns" in path.name:
            with pytest.raises(
                InputError, match=r"(?s)spreadsheet.*row 2, column 'Result'.*128 more"
            ):
                read_matches(path)
            continue
        text = path.read_text(encoding="latin-1")
        rows = text.count("HomeTeamScore") or sum(
            bool(line.strip(",")) for line in text.splitlines()[1:]
        )
        expected = rows - 5 * ("year-typo" in path.name)
        assert len(read_matches(path, today=date(2000, 1, 1)).matches) == expected, path.name


@pytest.mark.parametrize("name", ["asked-B1-9394-got-html.csv", "asked-E0-2627-got-EC.csv"])
def test_recorded_bad_downloads_are_not_stored(real_data, fetch, sites, data_dir, name):
    sites.intercept = lambda path: (200, {}, (real_data / "bad-downloads" / name).read_bytes())
    assert fetch("football-data", "--seasons", "2026/27").status == 3
    assert not list(data_dir.rglob("*.csv"))


def test_fivethirtyeights_forty_competitions(real_data):
    matches = read_matches(real_data / "world/spi-matches.csv").matches
    assert len(matches) == matches["home_goals"].count() == matches["p_draw"].count() == 55_270
    assert matches.columns[7:11].tolist() == ["home_xg", "away_xg", "home_nsxg", "away_nsxg"]
    sizes = matches.groupby(["league", "season"]).size()
    assert sizes["E0"].tolist() == [380] * 6
    assert (sizes["UCL", "2019/20"], sizes["BRA", "2020"], sizes["ARG", "2018/19"]) == (
        119,
        380,
        325,
    )
    # Mexico's two half seasons are one league.
    assert matches["league"].nunique() == 39


def test_the_international_results(real_data):
    matches = read_matches(real_data / "world/international-results.csv").matches
    assert (len(matches), matches["league"].nunique()) == (49_520, 202)
    assert (matches["season"] == matches["date"].dt.year.astype(str)).all()
    cup = matches.query("league == 'FIFA World Cup' and season == '2022'")
    assert (len(cup), cup["neutral"].sum()) == (64, 61)
