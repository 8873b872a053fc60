"""Runs the steps that lead from another config to this one, to show what each change buys."""

from dataclasses import replace

from pitchcast.pipeline.config.loading import LoadedConfig
from pitchcast.pipeline.errors import SettingError
from pitchcast.pipeline.evaluation.comparison import ScoredRun
from pitchcast.pipeline.report.content import Content
from pitchcast.pipeline.report.steps import describe_steps
from pitchcast.pipeline.runner.comparing import is_random
from pitchcast.pipeline.runner.leagues import Inputs, Output, run_leagues
from pitchcast.pipeline.runner.session import prepared
from pitchcast.pipeline.runner.writing import run_record
from pitchcast.pipeline.stages.context import Run


def earlier_steps(loaded: LoadedConfig, whole: Run) -> dict[str, Run]:
    """The checked runs of the start and of every step but the last, which is `whole` itself."""
    steps = loaded.config.steps
    if steps is None:
        return {}
    if "evaluate" not in whole.config.stages:
        raise SettingError("steps", "they need the `evaluate` stage. Add it, or set steps=null.")
    names, changes, runs = [steps.start, *steps.changes], list(steps.changes.values()), {}
    for place, name in enumerate(names[:-1]):
        config = loaded.reverted(steps.start, [key for keys in changes[place:] for key in keys])
        scoring = config.evaluate.model_copy(update={"contributions": False, "importance": False})
        stages = [each for each in config.stages if each != "select"]
        config = config.model_copy(update={"evaluate": scoring, "stages": stages})
        runs[name] = prepared(replace(whole, config=config))
    return runs


def run_steps(earlier: dict[str, Run], whole: Run, inputs: Inputs, output: Output) -> Content:
    """The report on all the steps. `output` is that of `whole`."""
    if whole.config.steps is None:
        return Content()
    settled = {name: inputs.settled(run) for name, run in earlier.items()}
    done = {name: (run, run_leagues(run, inputs)) for name, run in settled.items()}
    done[list(whole.config.steps.changes)[-1]] = whole, output
    scored = []
    for name, (run, own) in done.items():
        predictions, record = own.content.exports["predictions"], run_record(run, own)
        scored.append(ScoredRun.of(name, predictions, record, is_random=is_random(record)))
    return describe_steps(scored, whole.config.steps.changes)
