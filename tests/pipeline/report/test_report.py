"""Club names that try to be more than text."""

import json
import os
import subprocess
import sys

import pandas as pd

from pitchcast.pipeline.sources import read_matches
from support.pages import DAY, HOSTILE, OPTIONS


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
    fixtures, _ = read_matches(folder / "forecast.csv", today=pd.Timestamp(DAY).date())
    assert set(HOSTILE) <= set(fixtures["home_team"])


def test_the_terminal_shows_names_as_they_are(command, matches_csv):
    options = [f"--set={key}={json.dumps(value)}" for key, value in OPTIONS.items()]
    _, output, _ = command("run", "forecast", "--matches", matches_csv, "--as-of", DAY, *options)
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
