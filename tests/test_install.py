"""The installed libraries are enough. `.ci/check-install` runs this on the oldest and newest."""

import ast
import inspect
import pkgutil
import re
import sys
import tomllib
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from pitchcast import models, pipeline
from pitchcast.pipeline.execution.device import quiet_tensorflow
from support.runs import NO_REPORT, write_config

ROOT = Path(__file__).parents[1]
SOURCES = [path for folder in ("models", "pipeline") for path in (ROOT / folder).rglob("*.py")]


def dotted(node, imported):
    """`np.linalg.solve` as `numpy.linalg.solve`, or None if it does not start at an import."""
    if isinstance(node, ast.Attribute):
        return (start := dotted(node.value, imported)) and f"{start}.{node.attr}"
    return imported.get(node.id) if isinstance(node, ast.Name) else None


def library_uses(path):
    """Each name from a library in a source file, with the keywords that it is called with."""
    nodes, imported = list(ast.walk(ast.parse(path.read_bytes()))), {}
    for node in nodes:
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            if isinstance(node, ast.ImportFrom):
                imported[alias.asname or alias.name] = f"{node.module}.{alias.name}"
            else:
                top = alias.name.partition(".")[0]
                imported[alias.asname or top] = alias.name if alias.asname else top
    uses = [(name, []) for name in imported.values()]
    for node in nodes:
        if isinstance(node, ast.Call):
            uses.append((dotted(node.func, imported), [k.arg for k in node.keywords if k.arg]))
        elif isinstance(node, ast.Attribute):
            uses.append((dotted(node, imported), []))
    ours = {"pitchcast", *sys.stdlib_module_names}
    return [use for use in uses if use[0] and use[0].partition(".")[0] not in ours]


def refusal(name, keywords):
    try:
        with quiet_tensorflow():
            found = pkgutil.resolve_name(name)
    except (ImportError, AttributeError) as error:
        return error
    try:
        # Some compiled functions have no signature.
        with suppress(ValueError):
            keywords and inspect.signature(found).bind_partial(**dict.fromkeys(keywords))
    except TypeError as error:
        return error
    return None


def test_every_library_name_and_keyword_in_the_source_exists():
    uses = {(name, tuple(keywords)) for path in SOURCES for name, keywords in library_uses(path)}
    assert ("pandas.DataFrame", ("columns",)) in uses
    assert refusal("numpy.absent", []) and refusal("pandas.DataFrame", ["absent"])
    assert {name: error for name, keywords in uses if (error := refusal(name, keywords))} == {}


def test_every_imported_library_is_declared_with_a_floor():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = project["optional-dependencies"]
    requirements = [*project["dependencies"], *extras["dask"], *extras["tracking"]]
    assert [each for each in requirements if ">=" not in each.partition(";")[0]] == []
    # A name in brackets counts: dask[distributed] installs its own version of distributed.
    names = (re.findall(r"[\w-]+", each.partition(">=")[0].lower()) for each in requirements)
    declared = {name for each in names for name in each}
    providers = metadata.packages_distributions()
    imported = {name.partition(".")[0] for path in SOURCES for name, _ in library_uses(path)}
    undeclared = {
        module
        for module in imported
        if not declared & {name.lower().replace("_", "-") for name in providers.get(module, ())}
    }
    assert undeclared == set()


def test_every_file_is_installed():
    for package, folder in ((models, ROOT / "models"), (pipeline, ROOT / "pipeline")):
        files = [path.relative_to(folder) for path in folder.rglob("[!.]*.*")]
        wanted = [file for file in files if "__pycache__" not in file.parts]
        assert [file for file in wanted if not Path(package.__path__[0], file).exists()] == []


def test_a_small_network_is_searched_stacked_and_reported(command, tmp_path, league_csv):
    members = {"mlp": {"params": {"epochs": 5}}, "elo": {}, "svm": {"search": {"C": [0.1, 1]}}}
    config = write_config(tmp_path, base_learners=members, stages=[*NO_REPORT, "report"])
    status, _, error = command("run", config, "--matches", league_csv, "--out", "out")
    assert status == 0, error
    assert "mlp" in Path("out/metrics.csv").read_text()
    assert "data:image/svg+xml" in Path("out/report.html").read_text("utf-8")


def test_a_match_is_forecast(command):
    status, printed, error = command("predict", "Arsenal", "Chelsea", "--set", "workers=1")
    assert status == 0, error
    assert "Arsenal win" in printed
