import io
from dataclasses import dataclass

import pandas as pd
import pytest

from pitchcast.pipeline.cli import main
from pitchcast.pipeline.sources import read_matches
from support.leagues import generate_league
from support.sites import Sites


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def table(self):
        assert self.status == 0, self.err
        return pd.read_csv(io.StringIO(self.out), parse_dates=["date"], dtype={"season": str})


@pytest.fixture
def pitchcast(capsys):
    """Runs the command line in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as ending:
            main(list(map(str, arguments)))
        return Outcome(ending.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "mine.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_matches(path, **options)

    return read


@pytest.fixture(scope="session")
def league():
    """2006/07 to 2009/10, so two seasons for each of premierleague.com's APIs."""
    matches = generate_league(seasons=4, clubs=6, first_year=2006).assign(neutral=False)
    return matches.replace({"E0 Club 00": "Man United", "E0 Club 01": "Tottenham"}).sort_values(
        ["date", "home_team"], ignore_index=True
    )


@pytest.fixture
def sites(league):
    with Sites(league) as running:
        yield running


@pytest.fixture
def fetch(pitchcast, sites):
    """`pitchcast fetch ... --csv` against the loopback sites, with settings as keywords."""

    def run(*arguments, **settings):
        options = [
            f"--set=matches.{key}={value}" for key, value in (sites.settings | settings).items()
        ]
        return pitchcast("fetch", *arguments, "--csv", *options)

    return run
