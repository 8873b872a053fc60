"""`pitchcast compare`: finished runs against the first of them, from their folders."""

import json
from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pitchcast.models.outcomes import OUTCOMES, PROBABILITIES
from pitchcast.pipeline.config.experiments import numbered
from pitchcast.pipeline.config.loading import Overrides, load_config
from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.execution.output import FORMAT_VERSION, OutputFolder
from pitchcast.pipeline.report.content import Content
from pitchcast.pipeline.runner.leagues import Output, run_last_stages
from pitchcast.pipeline.runner.result import Result
from pitchcast.pipeline.runner.session import started
from pitchcast.pipeline.runner.writing import packed

RunFolder = str | PathLike | Result

_TEXT = ["league", "date", "home_team", "away_team", "split", "model", "predicted", "actual"]
_COLUMNS = dict.fromkeys(_TEXT, "str") | dict.fromkeys(PROBABILITIES, "float") | {"seed": "int"}


def compare(
    *runs: RunFolder | Iterable[RunFolder], out: str | PathLike | None = None, set: Overrides = ()
) -> Result:
    """Compare each finished run's ensemble with the first's, on the test matches that they share.

    Args:
        runs: Output folders or results of `run`, one by one or in a list. A run with variants
            stands for them all.
        out: The output folder; by default `runs/comparison`.
        set: Overrides for the report: `title` and `export`.

    Returns:
        The result, with the differences and verdicts in `tables["comparison"]`.

    Raises:
        PitchcastError: If a folder holds no finished run, or two runs share no test match.
    """
    from pitchcast.pipeline.evaluation.comparison import Comparison, ScoredRun
    from pitchcast.pipeline.report.variants import describe_comparison

    found = _named([each for folder in _folders(runs) for each in _runs_in(folder)])
    if len(found) < 2:
        raise InputError("There is nothing to compare. Name at least two runs' output folders.")
    folder = OutputFolder(Path(out).expanduser() if out else Path("runs", "comparison"))
    if (folder.path / "run.json").exists() and "compared" not in _read_record(folder.path):
        raise InputError(f"--out: {folder.path} holds the output of a run. Choose another folder.")
    scored = [
        ScoredRun.of(name, _read_predictions(path), record, is_random=is_random(record))
        for name, (path, record) in found.items()
    ]
    content = describe_comparison(Comparison.of(scored), {})
    content += Content(facts={"compared": {name: str(path) for name, (path, _) in found.items()}})
    settings = {"title": "Runs compared", "stages": ["report"], "workers": 1}
    with started(load_config(settings, overrides=set), None) as whole:
        result, files = packed(whole, run_last_stages(whole, Output(content)), folder.path)
    folder.replace(files)
    return result


def is_random(record: Mapping[str, Any]) -> bool:
    """Whether the ensemble of the run with this `run.json` depends on its seed."""
    leagues = record.get("leagues", {"": record}).values()
    if all("random_models" in facts for facts in leagues):
        return any("ensemble" in facts["random_models"] for facts in leagues)
    config = record["config"]
    members, candidates = (
        {name: settings.get("model") or name for name, settings in config.get(group, {}).items()}
        for group in ("base_learners", "meta_candidates")
    )
    metas = {name for facts in leagues for name in facts.get("meta_learner", ())}
    return any(map(_may_be_random, [*members.values(), *(candidates.get(n, n) for n in metas)]))


def _may_be_random(model: str) -> bool:
    """A user's model is assumed to be: reading a run's folder must never run its code."""
    from pitchcast.pipeline.stacking.catalogue import BUILT_INS
    from pitchcast.pipeline.stacking.estimators import make_estimator, takes_seed

    if model not in BUILT_INS:
        return True
    return not BUILT_INS[model].deterministic and takes_seed(model, make_estimator(model))


def _folders(runs: Iterable[RunFolder | Iterable[RunFolder]]) -> Iterator[Path]:
    for each in runs:
        if isinstance(each, Result):
            yield each.folder
        elif isinstance(each, str | PathLike):
            yield Path(each).expanduser()
        else:
            yield from _folders(each)


def _runs_in(folder: Path) -> list[tuple[Path, dict[str, Any]]]:
    """The run in a folder, or else each of its variants."""
    record = _read_record(folder)
    variants = [folder / place for place in record.get("variants", {}).values()]
    return [(path, _read_record(path)) for path in variants] or [(folder, record)]


def _named(runs: list[tuple[Path, dict[str, Any]]]) -> dict[str, tuple[Path, dict[str, Any]]]:
    """Each run by the name of its variant or folder, or by its path where two have the same."""
    names = [str(record.get("variant") or path.resolve().name) for path, record in runs]
    found: dict[str, tuple[Path, dict[str, Any]]] = {}
    for name, (path, record) in zip(names, runs, strict=True):
        found[numbered(name if names.count(name) == 1 else str(path), found)] = path, record
    return found


def _read_record(folder: Path) -> dict[str, Any]:
    path = folder / "run.json"
    if not path.is_file():
        raise InputError(
            f"{folder} holds no run.json. Name the output folder of a run, such as runs/quickstart."
        )
    try:
        record = json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path} is damaged ({error}). Run its config again.") from error
    if not isinstance(record, dict) or not isinstance(record.get("config"), dict):
        raise InputError(f"{path} holds no config, so it is not a run's. Run its config again.")
    if record.get("format") != FORMAT_VERSION:
        raise InputError(
            f"{path} has format {record.get('format')}, and this version reads format "
            f"{FORMAT_VERSION}. Upgrade pitchcast."
        )
    return record


def _read_predictions(folder: Path) -> pd.DataFrame:
    path = folder / "predictions.csv"
    if not path.is_file():
        raise InputError(
            f"{folder} holds no predictions.csv. Only runs of a stack can be compared."
        )
    advice = "If it was edited or saved by another program, run its config again."
    try:
        rows = pd.read_csv(
            path, usecols=list(_COLUMNS), dtype=_COLUMNS, keep_default_na=False, na_values=[""]
        )
    except ValueError as error:
        raise InputError(f"{path} cannot be read ({error}). {advice}") from error
    rows["date"] = pd.to_datetime(rows["date"], format="%Y-%m-%d", errors="coerce")
    chances, letters = rows[PROBABILITIES].to_numpy(), list(OUTCOMES.values())
    is_valid = (
        rows.drop(columns="actual").notna().all(axis="columns")
        & rows["split"].isin(["validation", "test"])
        & rows["predicted"].isin(letters)
        & (rows["actual"].isin(letters) | rows["actual"].isna())
        & (chances >= 0).all(axis=1)
        & np.isclose(chances.sum(axis=1), 1, atol=1e-3)
    )
    if not is_valid.all():
        raise InputError(
            f"{path}, line {is_valid.argmin() + 2}: expected a date such as 2025-08-16, a split of "
            f"validation or test, probabilities that sum to 1, and results as H, D or A. {advice}"
        )
    return rows
