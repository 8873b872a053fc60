"""Runs a config from its first stage to its output folder."""

from dataclasses import replace
from datetime import date
from os import PathLike
from pathlib import Path

from pitchcast.pipeline.config.loading import (
    ConfigSource,
    LoadedConfig,
    Overrides,
    Paths,
    load_config,
)
from pitchcast.pipeline.execution.output import OutputFolder
from pitchcast.pipeline.runner.leagues import Inputs, run_last_stages, run_leagues
from pitchcast.pipeline.runner.result import Result
from pitchcast.pipeline.runner.session import prepared, started
from pitchcast.pipeline.runner.steps import earlier_steps, run_steps
from pitchcast.pipeline.runner.writing import packed
from pitchcast.pipeline.stages.context import Run


def run(
    config: ConfigSource,
    *,
    matches: Paths = (),
    out: str | PathLike | None = None,
    set: Overrides = (),
    as_of: date | str | None = None,
    offline: bool = False,
) -> Result:
    """Run a config's stages, or those of each of its variants, and write their output.

    Args:
        config: A YAML file, a shipped config's name, or a dict with the same keys.
        matches: Files, folders, patterns or DataFrames to use in place of the config's source.
        out: The output folder; by default `runs/<config name>`.
        set: Overrides, from dotted keys to values.
        as_of: Use only what was known on that morning.
        offline: Use only what is already downloaded.

    Raises:
        PitchcastError: For anything that users can mend. If only some variants fail, the
            result's `failures` holds their errors instead.
    """
    loaded = load_config(config, overrides=set, matches=matches, offline=offline)
    folder = OutputFolder(Path(out).expanduser() if out else Path("runs", loaded.name))
    with started(loaded, as_of) as whole:
        if loaded.config.has_variants:
            from pitchcast.pipeline.runner.variants import run_variants

            result, files = run_variants(loaded, whole, folder)
        else:
            result, files = _run_alone(loaded, prepared(whole), folder)
    folder.replace(files)
    whole.cache.prune()
    return result


def _run_alone(
    loaded: LoadedConfig, whole: Run, folder: OutputFolder
) -> tuple[Result, dict[str, bytes]]:
    earlier = earlier_steps(loaded, whole)
    folder.check(["run.json", "report.html"])
    inputs = Inputs.read(whole)
    whole = inputs.settled(whole)
    output = run_leagues(whole, inputs)
    output = replace(output, content=output.content + run_steps(earlier, whole, inputs, output))
    output = run_last_stages(whole, output, inputs.table)
    return packed(whole, output, folder.path)
