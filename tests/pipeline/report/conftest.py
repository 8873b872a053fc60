import pytest

from pitchcast.pipeline import run
from support.pages import DAY, HOSTILE, OPTIONS


@pytest.fixture(scope="session")
def matches_csv(league, tmp_path_factory):
    clubs = league.tail(90)["home_team"].unique()
    path = tmp_path_factory.mktemp("hostile") / "matches.csv"
    league.replace(dict(zip(clubs, HOSTILE, strict=False))).to_csv(path, index=False)
    return path


@pytest.fixture(scope="session")
def result(matches_csv):
    out = matches_csv.parent / "a" / "b" / "out"
    return run("forecast", matches=matches_csv, out=out, as_of=DAY, set=OPTIONS)


@pytest.fixture(scope="session")
def folder(result):
    return result.folder
