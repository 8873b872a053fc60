"""From what the stages made to the files of an output folder, and the result that is returned."""

import json
import platform
from pathlib import Path
from typing import Any

import pandas as pd

from pitchcast.pipeline.config.sources import ALL_LEAGUES
from pitchcast.pipeline.execution.cache import library_versions
from pitchcast.pipeline.execution.csv_text import to_csv
from pitchcast.pipeline.execution.output import FORMAT_VERSION
from pitchcast.pipeline.report.export import table_files
from pitchcast.pipeline.report.leagues import tables_in, with_league
from pitchcast.pipeline.runner.leagues import Output
from pitchcast.pipeline.runner.result import Result
from pitchcast.pipeline.stages.context import Run


def packed(run: Run, output: Output, folder: Path) -> tuple[Result, dict[str, bytes]]:
    """The result, and the content of each file that belongs in `folder`, by its name there."""
    content, files = output.content, dict(output.files)
    tables, record = tables_in(content.sections), run_record(run, output)
    files |= {f"{name}.csv": _csv(run, frame) for name, frame in content.exports.items()}
    files |= {f"tables/{name}.csv": _csv(run, frame) for name, frame in tables.items()}
    if run.config.export:
        files |= table_files(content, tables)
    files["run.json"] = json.dumps(record, indent=2, default=str).encode()
    tables |= content.exports
    return Result(folder, tables, dict(output.stacks), [*content.sections], record), files


def _csv(run: Run, frame: pd.DataFrame) -> bytes:
    config = run.config
    is_one_league = len(config.leagues) == 1 and run.league != ALL_LEAGUES
    if "matches" in config.stages and is_one_league and not config.has_variants:
        frame = with_league(frame, run.league)
    return to_csv(frame)


def run_record(run: Run, output: Output) -> dict[str, Any]:
    return {
        "format": FORMAT_VERSION,
        "config": run.config.model_dump(mode="json", by_alias=True, fallback=repr),
        "versions": {"python": platform.python_version(), **library_versions()},
        "date": str(run.today),
        "backdated": run.backdated,
        "seeds": list(run.config.all_seeds),
        "device": "cpu",
        **output.content.facts,
        "stage_seconds": {name: round(spent, 3) for name, spent in output.seconds.items()},
    }
