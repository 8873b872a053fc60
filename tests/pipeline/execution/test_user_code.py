"""Users' files and their helpers: found by name, run afresh when edited, and sent by value."""

import shutil
import subprocess
import sys

import cloudpickle
import pytest
from sklearn.ensemble import RandomForestClassifier

from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.execution.user_code import load_object, origin_of

PROJECT = {
    "mine.py": """
from __future__ import annotations
import math, weights as w
import kit.sums
from dataclasses import dataclass
from kit import twice
from stars import *

@dataclass
class Model:
    start: int = 1

    def total(self):
        from late import BONUS
        return self.start + w.weight() + kit.sums.add(twice(5), STAR) + BONUS + math.floor(0.5)
""",
    "weights.py": "import functools\n@functools.cache\ndef weight(): return 100",
    "stars.py": "STAR = 1000",
    "late.py": "import mine\nBONUS = 10000",
    "kit/__init__.py": "from .twice import twice",
    "kit/twice.py": "def twice(x): return 2 * x",
    "kit/sums.py": "import kit.twice\nfrom . import twice\ndef add(a, b): return twice(a) // 2 + b",
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def test_a_file_and_its_helpers_reach_a_process_that_has_no_copy(tmp_path):
    folder = write(tmp_path / "project", PROJECT)
    model = load_object(f"{folder}/mine.py:Model")()
    assert model.total() == 11111
    shutil.rmtree(folder)
    # Pickled once more there, as a worker does with a fitted model.
    script = (
        "import sys, cloudpickle as c; print(c.loads(c.dumps(c.load(sys.stdin.buffer))).total())"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", script], input=cloudpickle.dumps(model), timeout=60
    )
    assert int(printed) == 11111


@pytest.mark.parametrize(
    ("file", "old", "new", "total"),
    [
        ("mine.py", "= 1", "= 2", 11112),
        ("weights.py", "100", "200", 11211),
        ("late.py", "10000", "20000", 21111),
    ],
)
def test_a_file_runs_again_only_after_an_edit(tmp_path, file, old, new, total):
    name = f"{write(tmp_path, PROJECT)}/mine.py:Model"
    before = load_object(name)
    assert load_object(name) is before
    write(tmp_path, {file: PROJECT[file].replace(old, new)})
    assert (load_object(name)().total(), before().total()) == (total, 11111)


def test_two_folders_keep_their_own_helpers(tmp_path):
    code = "def value():\n    import helper\n    return helper.VALUE"
    folders = [
        write(tmp_path / str(n), {"a.py": code, "helper.py": f"VALUE = {n}"}) for n in (1, 2)
    ]
    functions = [load_object(f"{folder}/a.py:value") for folder in folders]
    assert [function() for function in functions] == [1, 2]
    assert "helper" not in sys.modules


def test_a_file_or_folder_named_after_a_library_does_not_hide_it(tmp_path):
    write(tmp_path, {"json.py": "import json, csv\nboth = json.dumps, csv.reader", "csv/a.csv": ""})
    assert all(map(callable, load_object(f"{tmp_path}/json.py:both")))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("absent.py:Model", "cannot read absent.py: No such file"),
        ("good.py:Modle", "good.py defines no 'Modle'. Did you mean 'Model'"),
        ("syntax.py:Model", "syntax.py failed at line 2: SyntaxError"),
        ("divides.py:Model", "divides.py failed at line 2: ZeroDivisionError"),
        ("uses.py:Model", r"uses.py failed at line 2 of .*divides.py: ZeroDivisionError"),
        ("exits.py:Model", "exits.py failed at line 1: SystemExit"),
        ("needs.py:Model", "line 1: ModuleNotFoundError: .*'absent'. Is it installed"),
        ("absent.Model", "cannot import 'absent': .*Is it installed"),
        ("sklearn.svm.SVX", "sklearn.svm defines no 'SVX'. Did you mean"),
        ("Model", "Write package.module.Name or my_file.py:Name"),
    ],
)
def test_a_failure_says_where(tmp_path, monkeypatch, name, message):
    files = {
        "good.py": "class Model: pass",
        "syntax.py": "\nclass Model",
        "divides.py": "\n1 / 0",
        "uses.py": "import divides",
        "exits.py": "raise SystemExit(1)",
        "needs.py": "import absent",
    }
    monkeypatch.chdir(write(tmp_path, files))
    for _ in range(2):
        with pytest.raises(InputError, match=message):
            load_object(name)


def test_the_origin_of_an_object_loads_it_again(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"a.py": "class Model: pass\nshort = lambda: 1"}))
    model = load_object("a.py:Model")
    assert origin_of(model) == f"{tmp_path / 'a.py'}:Model"
    assert load_object(origin_of(model)) is model
    assert origin_of(RandomForestClassifier) == "sklearn.ensemble.RandomForestClassifier"

    class Local:
        pass

    in_notebook = type("InNotebook", (), {"__module__": "__main__"})
    monkeypatch.setattr(sys.modules["__main__"], "InNotebook", in_notebook, raising=False)
    nameless = (load_object("a.py:short"), Local, in_notebook, model())
    assert [origin_of(each) for each in nameless] == [None] * 4
