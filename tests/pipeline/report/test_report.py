"""The report in a real browser, and club names that try to be more than text."""

import os
import shutil
import subprocess
import sys

import pandas as pd
import pytest

from pitchcast.pipeline import run
from pitchcast.pipeline.sources import read_matches

HOSTILE = ["<script>document.title='x'</script>", "=1+1", "../../up", r"$\frac$ [red]", "@SUM(A1)"]
OPTIONS = {"workers": 1, "season.simulations": 500}


@pytest.fixture(scope="module")
def matches_csv(league, tmp_path_factory):
    clubs = league.tail(90)["home_team"].unique()
    path = tmp_path_factory.mktemp("hostile") / "matches.csv"
    league.replace(dict(zip(clubs, HOSTILE, strict=False))).to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def folder(matches_csv):
    out = matches_csv.parent / "a" / "b" / "out"
    return run("forecast", matches=matches_csv, out=out, as_of="2019-03-01", set=OPTIONS).folder


def test_no_csv_cell_is_a_formula_and_no_club_names_a_file(folder, matches_csv):
    for path in folder.rglob("*.csv"):
        table = pd.read_csv(path)
        for name in table.select_dtypes("str"):
            assert not table[name].str.match(r"[=+\-@]").any(), (path.name, name)
    assert pd.read_csv(folder / "features.csv")["home_form"].min() < 0
    written = [path for path in matches_csv.parent.rglob("*") if path.is_file()]
    assert all(path == matches_csv or path.is_relative_to(folder) for path in written)
    assert all(path.stem.replace("_", "").isalnum() for path in written)


def test_our_csv_reads_back_as_the_same_clubs(folder):
    fixtures, _ = read_matches(folder / "forecast.csv", today=pd.Timestamp("2019-03-01").date())
    assert set(HOSTILE) <= set(fixtures["home_team"])


def test_the_terminal_shows_names_as_they_are(command, matches_csv):
    options = [f"--set={key}={value}" for key, value in OPTIONS.items()]
    _, output, _ = command(
        "run", "forecast", "--matches", matches_csv, "--as-of", "2019-03-01", *options
    )
    assert all(name in output for name in HOSTILE)
    _, _, error = command("predict", "\x1b[2J", "=1+1", "--matches", matches_csv)
    assert "\\x1b[2J" in error
    assert "\x1b" not in error


def test_a_pipe_that_cannot_hold_a_name_gets_its_escape(tmp_path):
    command = [sys.executable, "-m", "pitchcast.pipeline.cli", "run", "strengths-npb"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert rb"Giants (\u5de8\u4eba)" in subprocess.check_output(
        command, cwd=tmp_path, env=environment
    )


def test_the_page_is_whole_offline_and_fits_wide_and_narrow_screens(folder):
    playwright = pytest.importorskip("playwright.sync_api")
    browser_path = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
    if not browser_path:
        pytest.skip("needs chromium or google-chrome on the path")
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=browser_path).new_page(offline=True)
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        address = (folder / "report.html").as_uri()
        page.goto(address)
        assert [url for url in requests if not url.startswith("data:")] == [address]
        assert (page.title(), page.locator("script").count()) == ("Forecasts", 0)
        assert page.get_by_role("cell", name=HOSTILE[0], exact=True).count() > 0
        widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
        assert len(widths) >= 3
        assert min(widths) > 500
        folded = page.locator("figure details").last
        count = int(folded.locator("summary").inner_text().split()[1])
        folded.locator("summary").click()
        assert folded.get_by_role("row").count() == 1 + count
        for width in (1400, 360):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
