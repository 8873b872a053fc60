"""The stages that a config can chain, and running them."""

import inspect
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from pitchcast.pipeline.config.features import short_name
from pitchcast.pipeline.errors import InputError, SettingError, suggestion
from pitchcast.pipeline.execution.model_errors import errors_named
from pitchcast.pipeline.execution.user_code import load_object
from pitchcast.pipeline.report.content import Content, RunInfo
from pitchcast.pipeline.report.own_stages import describe_own_stage
from pitchcast.pipeline.stages.context import Run

# Named, not imported, so that a run loads only the libraries that its own stages need.
STAGES = {
    "matches": "matches:get_matches",
    "players": "players:get_players",
    "schedule": "schedule:complete_schedule",
    "features": "features:build_features",
    "split": "split:split_by_season",
    "select": "select:score_features",
    "tune": "tune:tune_base_learners",
    "stack": "stack:train_stack",
    "evaluate": "evaluate:evaluate",
    "history": "history:replay_mornings",
    "forecast": "forecast:forecast_fixtures",
    "simulate": "simulate:simulate_season",
    "coverage": "coverage:check_coverage",
    "goals": "goals:study_goals",
    "strengths": "strengths:study_strengths",
    "ledger": "ledger:keep_ledger",
    "tracking": "tracking:load_tracking",
    "mass": "tracking:measure_mass",
    "regression": "tracking:explain_mass",
    "report": "report:write_report",
}
FIRST = ("matches", "players")
LAST = ("ledger", "report")
"""These run once for all leagues, before and after the others."""

_GIVEN = ("run", "content")


@dataclass(frozen=True)
class Step:
    """An entry of `stages`. Its product is known by its name."""

    name: str
    function: Callable[..., Any]
    is_built_in: bool

    @property
    def inputs(self) -> dict[str, bool]:
        """The products that it reads, and whether each is required."""
        parameters = inspect.signature(self.function).parameters.values()
        named = (p for p in parameters if p.kind not in {p.VAR_POSITIONAL, p.VAR_KEYWORD})
        return {each.name: each.default is each.empty for each in named}


@dataclass(frozen=True)
class Products:
    """What some stages made, and how long each took."""

    by_stage: Mapping[str, Any] = field(default_factory=dict)
    seconds: Mapping[str, float] = field(default_factory=dict)


def find_step(entry: Any) -> Step:
    """A built-in stage by its name, or a user's function."""
    if isinstance(entry, str) and entry in STAGES:
        module, function = STAGES[entry].split(":")
        return Step(entry, getattr(import_module(f"{__package__}.{module}"), function), True)
    if isinstance(entry, str) and "." not in entry:
        raise SettingError(
            "stages",
            f"there is no stage '{entry}'. {suggestion(entry, STAGES)} "
            "For your own, write my_file.py:name.",
        )
    try:
        found = load_object(entry) if isinstance(entry, str) else entry
    except InputError as error:
        raise SettingError("stages", str(error)) from error
    name = short_name(entry)
    if not callable(found) or not name.isidentifier() or name in {*STAGES, *_GIVEN}:
        raise SettingError(
            "stages", f"'{name}' must be a function with a name that no built-in stage has."
        )
    return Step(name, found, False)


def check_chain(entries: Sequence[Any]) -> None:
    """Refuse a chain in which a stage is unknown, repeated, or ahead of what it reads."""
    steps = [find_step(entry) for entry in entries]
    names = [step.name for step in steps]
    for place, step in enumerate(steps):
        if names.count(step.name) > 1:
            raise SettingError("stages", f"'{step.name}' is listed twice. Keep one.")
        earlier = [name for name in names[:place] if step.is_built_in or name not in LAST]
        for needed, required in step.inputs.items():
            is_given = needed == "run" or (needed == "content" and step.is_built_in)
            if is_given or needed in earlier or not (required or needed in names):
                continue
            advice = "List that before it."
            if needed not in {*STAGES, *names} or needed in LAST:
                advice = f"Name parameters after earlier stages. {suggestion(needed, earlier)}"
            raise SettingError("stages", f"'{step.name}' reads '{needed}'. {advice}")


def run_stages(run: Run, entries: Sequence[Any], given: Mapping[str, Any]) -> Products:
    """Run each stage on the products that it names, of which some are `given`."""
    products, seconds = dict(given), {}
    for step in map(find_step, entries):
        start, known = time.perf_counter(), products | {"run": run}
        with nullcontext() if step.is_built_in else errors_named(f"The stage '{step.name}'"):
            products[step.name] = step.function(**{n: known[n] for n in step.inputs if n in known})
        seconds[step.name] = time.perf_counter() - start
    return Products(products, seconds)


def describe_stages(info: RunInfo, entries: Sequence[Any], products: Products) -> Content:
    """The report's content for the stages' products."""
    content, made = Content(), products.by_stage
    for step in map(find_step, entries):
        if describe := getattr(step.function, "describe", None):
            wanted = list(inspect.signature(describe).parameters)[2:]
            content += describe(info, made[step.name], **{n: made[n] for n in wanted if n in made})
        elif not step.is_built_in:
            content += describe_own_stage(step.name, made[step.name])
    return content
