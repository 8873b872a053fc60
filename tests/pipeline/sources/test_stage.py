"""The `matches` stage inside a run."""

import json

import pandas as pd
import pytest

from pitchcast import pipeline
from pitchcast.pipeline.errors import InputError, UnreachableError
from pitchcast.pipeline.sources import assembly, read_matches
from support.leagues import generate_league
from support.sites import FAULTS, NOT_FOUND, Sites

ONLY_MATCHES = {"stages": ["matches", "report"]}


def overrides(sites):
    return {f"matches.{key}": value for key, value in sites.settings.items()}


def assert_scrape_matches_file(path, tmp_path, *, fault_rate, **changes):
    changes = {"stages": ["matches", "features", "split", "report"]} | changes
    pipeline.run("epl", matches=[path], out=tmp_path / "file", set=changes)
    with Sites(read_matches(path).matches, fault_rate=fault_rate) as sites:
        pipeline.run("epl", out=tmp_path / "scrape", set=changes | overrides(sites))
    assert len(sites.faults) == len(FAULTS)
    scraped, from_file = (
        (tmp_path / run / "features.csv").read_text() for run in ("scrape", "file")
    )
    assert scraped == from_file
    return sum("stats" in path for path in set(sites.requests))


def test_a_scrape_through_faults_gives_the_features_of_the_file(tmp_path):
    generate_league(seasons=4, clubs=8, first_year=2006).to_csv(tmp_path / "matches.csv")
    split = {"train": "2006/07..2007/08", "validation": "2008/09", "test": "2009/10"}
    changes = {"split": split, "matches.seasons": "2006/07..2009/10"}
    assert (
        assert_scrape_matches_file(tmp_path / "matches.csv", tmp_path, fault_rate=0.04, **changes)
        == 224
    )


def test_the_papers_scrape_gives_the_features_of_the_file(real_data, tmp_path):
    path = real_data / "epl-match-stats.csv"
    assert assert_scrape_matches_file(path, tmp_path, fault_rate=0.003) == 4940


def test_the_advice_for_a_closed_old_api_works_as_printed(tmp_path):
    stages = {"stages": ["matches", "features", "split", "report"]}
    with Sites(generate_league(seasons=13, clubs=6, first_year=2006)) as sites:
        sites.intercept = lambda path: path.startswith("/football/") and NOT_FOUND
        with pytest.raises(UnreachableError) as error:
            pipeline.run("epl", out=tmp_path, set=stages | overrides(sites))
    [advice] = [line.split() for line in str(error.value).splitlines() if "--set" in line]
    changes = dict(option.split("=") for option in advice[1::2])
    pipeline.run("epl", out=tmp_path, set=stages | overrides(sites) | changes, offline=True)
    assert pd.read_csv(tmp_path / "features.csv")["season"].min() == "2008/09"


def test_the_report_counts_what_was_changed(tmp_path):
    tables = [generate_league(seasons=1, clubs=4, league=code) for code in ("E0", "E0", "E1", "D1")]
    pd.concat(tables).to_csv(tmp_path / "matches.csv", index=False)
    pipeline.run(
        "quickstart", matches=tmp_path / "matches.csv", out=tmp_path / "out", set=ONLY_MATCHES
    )
    notes = pd.read_csv(tmp_path / "out/tables/data_notes.csv")
    assert notes[["action", "count"]].to_numpy().tolist() == [["dropped", 12], ["merged", 12]]
    assert pd.read_csv(tmp_path / "out/tables/matches_read.csv")["league"].tolist() == ["E0", "E1"]
    assert '"1 file"' in json.dumps(json.loads((tmp_path / "out/run.json").read_text()))


def test_files_are_parsed_again_only_when_they_change(league, tmp_path, monkeypatch):
    parsed, read_sheets = [], assembly.read_sheets
    monkeypatch.setattr(
        assembly, "read_sheets", lambda *given: parsed.append(1) or read_sheets(*given)
    )
    path = tmp_path / "matches.csv"
    for table, times in ((league, 1), (league, 1), (league.head(50), 2)):
        table.to_csv(path)
        pipeline.run("quickstart", matches=path, out=tmp_path / "out", set=ONLY_MATCHES)
        assert len(parsed) == times


def test_an_absent_league_is_an_error_whose_advice_works(league, tmp_path):
    league.assign(league="Sunday Cup").to_csv(tmp_path / "matches.csv")
    options = {"matches": tmp_path / "matches.csv", "out": tmp_path / "out"}
    with pytest.raises(InputError, match=r"league E0, only of Sunday Cup.*league=Sunday Cup"):
        pipeline.run("quickstart", set=ONLY_MATCHES | {"league": "EPL"}, **options)
    for name in ("Sunday Cup", "sunday-cup", "SUNDAYCUP", "all", None):
        result = pipeline.run("quickstart", set=ONLY_MATCHES | {"league": name}, **options)
        assert result.record["config"]["league"] == (name if name == "SUNDAYCUP" else "Sunday Cup")


def test_a_run_reads_frames_beside_files(league, tmp_path):
    league.head(50).to_csv(tmp_path / "early.csv")
    files = [tmp_path / "early.csv", league.iloc[50:]]
    result = pipeline.run("quickstart", matches=files, out=tmp_path / "out", set=ONLY_MATCHES)
    assert result.tables["matches_read"]["results"].tolist() == [120]
    assert result.record["config"]["matches"]["files"][1] == "a DataFrame of 70 rows"
