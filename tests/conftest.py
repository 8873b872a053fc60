import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

from pitchcast.pipeline.cli import main
from support.leagues import generate_league

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure():
    # A background job ignores Ctrl-C, and so would every process that a test starts and interrupts.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def _private_folders(tmp_path_factory):
    """Keeps every test, and session-wide fixtures too, out of the user's own folders."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PITCHCAST_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("PITCHCAST_DATA_DIR", str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture(autouse=True)
def data_dir(tmp_path_factory, monkeypatch):
    """An empty store and ledger for each test."""
    folder = tmp_path_factory.mktemp("data")
    monkeypatch.setenv("PITCHCAST_DATA_DIR", str(folder))
    return folder


@pytest.fixture(scope="session")
def real_data():
    """The publishers' data, which may not be redistributed and so lives outside the project."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("PITCHCAST_TEST_DATA", default))
    if not folder.is_dir():
        pytest.skip("needs the publishers' data: set PITCHCAST_TEST_DATA to its folder")
    return folder


@pytest.fixture(scope="session")
def league():
    """Five invented seasons of ten clubs, 2014/15 to 2018/19. Do not modify it."""
    return generate_league()


@pytest.fixture(scope="session")
def league_csv(league, tmp_path_factory):
    path = tmp_path_factory.mktemp("league") / "matches.csv"
    league.to_csv(path, index=False)
    return path


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Runs `pitchcast ARGUMENTS` in an empty folder: (status, standard output, standard error)."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return (ended.value.code, *capsys.readouterr())

    return call
