"""Whatever can change a result changes its key, and what has no key is not cached."""

import dataclasses
import importlib
import os
import shutil
import sys
import threading
import types
from functools import partial
from pathlib import Path

import cloudpickle
import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB

from pitchcast import models, pipeline
from pitchcast.pipeline.execution import environment
from pitchcast.pipeline.execution.cache import Cache, digest
from pitchcast.pipeline.execution.user_code import load_object
from pitchcast.pipeline.execution.workers import Workers
from support.processes import run_python

NOTEBOOK = """
import abc, dataclasses, enum, functools, logging, os, re, typing
import numpy as np
from numpy.random import default_rng
from scipy.special import expit
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

SCALE = 101
TABLE = np.array([102])
NAMES = {"a", "b", "c", "102.5"}
unused = 999
log, pattern = logging.getLogger("mine"), re.compile("103")

class Side(enum.Enum):
    HOME = 104

class Pair(typing.NamedTuple):
    first: int = 105

@dataclasses.dataclass
class Options:
    depth: int = 106
    tags: list = dataclasses.field(default_factory=lambda: [107])

@functools.cache
def remembered(): return 108

def even(n): return n == 109 or odd(n - 1)
def odd(n): return even(n - 1)

def logged(function):
    @functools.wraps(function)
    def wrapper(*args): return function(*args) + 110
    return wrapper

def adder(amount): return lambda x: x + amount

@logged
def helper(x=111, *, y=112): return [SCALE * x * TABLE for _ in NAMES], default_rng, expit

class Base(BaseEstimator, abc.ABC):
    rate = 113
    def fit(self, X, y): return 114

class Model(Base):
    def __init__(self, inner, shift):
        self.inner, self.shift, self.again = inner, shift, self.fit
    def fit(self, X, y):
        import tensorflow
        return super().fit(X, y), helper(), log, pattern, Side, Pair, Options, remembered, even
    @property
    def a(self): return 115
    @staticmethod
    def b(): return 116
    @classmethod
    def c(cls): return 117
    @functools.cached_property
    def d(self): return 118

forest = RandomForestClassifier(119, random_state=np.random.RandomState(120))
model = Model(make_pipeline(FunctionTransformer(lambda X: X * 121), forest), adder(122))
"""


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PITCHCAST_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    return Cache()


def cell(code, namespace=None):
    """The globals after running code as a notebook would."""
    namespace = {"__name__": "__main__"} if namespace is None else namespace
    exec(code, namespace)
    return namespace


def test_every_part_of_a_notebooks_model_is_in_its_key(cache):
    edits = [NOTEBOOK.replace(str(number), "7") for number in range(101, 123)]
    keys = [cache.key(cell(code)["model"]) for code in (NOTEBOOK, *edits)]
    assert None not in keys
    assert len(set(keys)) == len(keys)
    harmless = "# A comment moves every line.\n" + NOTEBOOK.replace("999", "7")
    assert cache.key(cell(harmless)["model"]) == keys[0]


def test_a_key_is_the_same_in_a_new_process_and_imports_no_tensorflow(cache):
    namespace = cell(NOTEBOOK)
    cloudpickle.dumps(namespace["model"])
    script = NOTEBOOK + (
        "import sys; from pitchcast.pipeline.execution.cache import Cache\n"
        "print(Cache().key(model), 'tensorflow' in sys.modules)"
    )
    printed = run_python(script, env=os.environ | {"PYTHONHASHSEED": "1"})
    assert printed.split() == [cache.key(namespace["model"]), "False"]

    Path("net.py").write_text("from tensorflow import keras\ndef build(): return keras.Model")
    assert cache.key(load_object("net.py:build"))
    assert cache.key(namespace["model"]) == printed.split()[0], "now that it has been imported"


def test_data_that_only_look_alike_have_different_keys(cache):
    column = pd.Series([1, 2], name="a")
    values = [
        *(1, 1.0, True, "1", b"1", [1], (1,), {1}, {1: 1}, np.int64(1), None, [[1], 2], [[1, 2]]),
        *({"a": 1, "b": 2}, {"b": 2, "a": 1}, np.zeros(2), np.zeros(2, int), np.zeros((2, 1))),
        *(column, column.rename("b"), column[::-1], column.set_axis([1, 2]), column.to_frame()),
        *(column.astype(kind) for kind in ("datetime64[s]", "Int64", "category", "str", object)),
        column.astype(pd.CategoricalDtype([1, 2, 3])),
        pd.Series([1, "2"], name="a"),
        pd.Series(["1", 2], name="a"),
        np.ma.array([0.0, 0.0], mask=[0, 1], fill_value=0),
        np.ma.array([0.0, 0.0], mask=[1, 0], fill_value=0),
    ]
    keys = [cache.key(value) for value in values]
    assert None not in keys
    assert len(set(keys)) == len(values)
    assert [cache.key(cloudpickle.loads(cloudpickle.dumps(value))) for value in values] == keys


def test_a_field_that_is_not_compared_is_left_out_unless_it_sets_a_model(cache):
    fields = [("kept", int), ("label", object, dataclasses.field(compare=False))]
    record = dataclasses.make_dataclass("Record", fields, namespace={"__module__": "__main__"})
    assert cache.key(record(1, "a")) == cache.key(record(1, threading.Lock()))
    assert cache.key(record(1, "a")) != cache.key(record(2, "a"))
    record.fit = lambda self, X, y: self
    assert cache.key(record(1, "a")) != cache.key(record(1, "b"))


def test_a_global_is_followed_after_its_class_came_back_from_the_cache(cache):
    notebook = cell("RATE = 1\nclass Model:\n    def rate(self): return RATE")
    for _ in range(2):
        assert cache.call(notebook["Model"]).rate() == 1
    notebook["RATE"] = 2
    assert cache.call(notebook["Model"]().rate) == 2


def test_an_edited_helper_is_noticed(cache):
    Path("mine.py").write_text("def value():\n    import helper\n    return helper.VALUE")
    for value in (1, 2):
        Path("helper.py").write_text(f"VALUE = {value}")
        assert cache.call(load_object("mine.py:value")) == value
    assert len(list(cache.folder.iterdir())) == 2


def test_a_module_edited_but_not_reloaded_never_answers_for_the_new_code(cache, monkeypatch):
    monkeypatch.syspath_prepend(".")
    Path("edited.py").write_text("def value(n): return 'old'")
    module = importlib.import_module("edited")
    monkeypatch.setitem(sys.modules, "edited", sys.modules.pop("edited"))
    Path("edited.py").write_text("def value(n): return 'newer'")
    with Workers(cache, count=2) as workers:
        assert workers.map([partial(module.value, n) for n in (1, 2)], "") == ["old", "old"]
    assert len(list(cache.folder.iterdir())) == 2
    assert cache.call(importlib.reload(module).value, 1) == "newer"


def install(name, version, code="", requires=()):
    for old in Path("site").glob(f"{name}-*"):
        shutil.rmtree(old)
    folder = Path("site", f"{name}-{version}.dist-info")
    folder.mkdir(parents=True)
    lines = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {r}" for r in requires)]
    (folder / "METADATA").write_text("\n".join(lines))
    (folder / "RECORD").write_text(f"{name}_module.py,,")
    Path("site", f"{name}_module.py").write_text(code)


def test_a_package_is_known_by_its_version_and_its_dependencies(cache, monkeypatch):
    install("boost", 1, "class Model: pass", ["trees>=1", "plots; extra == 'plot'"])
    install("trees", 1)
    install("plots", 1)
    monkeypatch.syspath_prepend("site")
    model = importlib.import_module("boost_module").Model()
    monkeypatch.setitem(sys.modules, "boost_module", sys.modules.pop("boost_module"))
    assert cache.key(model) is None, "installed since this process started"

    monkeypatch.setattr(environment, "_PROCESS_START", float("inf"))
    before = cache.key(model)
    install("plots", 2)
    assert cache.key(model) == before
    install("trees", 2)
    assert cache.key(model) not in (before, None)


def test_nothing_is_cached_once_pitchcast_itself_is_edited(cache):
    for package in (models, pipeline):
        shutil.copytree(package.__path__[0], Path(*package.__name__.split(".")))
    Path("pitchcast/__init__.py").touch()
    script = """
import pathlib
from pitchcast.pipeline.execution.cache import Cache
print(Cache().key(1))
pathlib.Path("pitchcast/models/added.py").touch()
print(Cache().key(1))
"""
    copied, edited = run_python(script).split()
    assert (copied, edited) == (cache.key(1), "None")
    # As in a shell, one process installs pitchcast and then becomes the Python that runs it.
    Path("script.py").write_text(script.partition("pathlib.Path")[0])
    shell = """
import os, pathlib, sys, time
time.sleep(0.1)
pathlib.Path("pitchcast/models/added.py").touch()
os.execv(sys.executable, [sys.executable, "script.py"])
"""
    assert run_python(shell).strip() not in (copied, "None")


@pytest.mark.parametrize(
    "code",
    [
        "import threading\nlock = threading.Lock()\ndef job(): return bool(lock)",
        "def job(): return bool(globals())",
        "def job(): return eval('True')",
        "def job():\n    import support.runs\n    return True",
        "def job(): return (n for n in [1])",
    ],
)
def test_what_cannot_be_fingerprinted_or_pickled_runs_and_is_not_stored(cache, code):
    job = cell(code)["job"]
    assert cache.call(job)
    assert Workers(cache).map([partial(job)], "")[0]
    assert not cache.folder.exists()


def test_a_patched_library_class_is_not_cached(cache, monkeypatch):
    assert cache.key(GaussianNB())
    monkeypatch.setattr(GaussianNB, "fit", cell("def fit(self, X, y): pass")["fit"])
    assert cache.key(GaussianNB()) is None


@pytest.mark.parametrize("decorator", ["", "@functools.cache"])
def test_a_file_that_users_code_reads_is_never_stale(cache, decorator):
    code = f"""
import functools, pandas
{decorator}
def rate(): return pandas.read_csv("rates.csv")["rate"][0]
def job(n): return n * rate()
"""
    for rate in (2, 3):
        Path("rates.csv").write_text(f"rate\n{rate}")
        jobs = [partial(job, n) for job in [cell(code)["job"]] for n in (1, 10)]
        search = partial(Workers(cache).map, jobs, "")
        assert cache.remember("the whole search", search) == [rate, 10 * rate]
    assert not cache.folder.exists()


def test_an_environment_variable_is_in_the_key(cache, monkeypatch):
    job = cell("import os\ndef job(): return os.environ['RATE']")["job"]
    for rate in "12":
        monkeypatch.setenv("RATE", rate)
        assert cache.call(job) == rate


def test_a_result_that_no_longer_unpickles_is_computed_again(cache, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "gone", module := types.ModuleType("gone"))
        cell("class Result: pass", vars(module))
        cache.remember("key", module.Result)
    assert len(list(cache.folder.iterdir())) == 1
    assert cache.remember("key", lambda: "again") == "again"
    assert cache.remember("key", lambda: "a third time") == "again"


def test_the_digest_of_plain_data_is_that_of_the_first_release():
    assert digest({"seeds": [1, 2.5, None], "name": "a"})[:12] == "66faa22331d1"
