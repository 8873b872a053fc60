"""The command line. Commands import their work when they run, so that `--help` is instant."""

import os
import sys
from collections.abc import Sequence

import typer

from pitchcast.pipeline.cli import commands, data
from pitchcast.pipeline.errors import PitchcastError

app = typer.Typer(
    help="Football forecasts from a stacked ensemble. Start with: pitchcast run quickstart",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    commands.run,
    commands.predict,
    data.matches,
    data.fetch,
    commands.models,
    commands.audit,
):
    app.command()(command)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command, and end with its exit status."""
    from pitchcast.pipeline.cli.terminal import complain, terminal

    try:
        with terminal():
            app(arguments, prog_name="pitchcast")
    except PitchcastError as error:
        if os.environ.get("PITCHCAST_TRACEBACK"):
            raise
        complain(str(error))
        sys.exit(error.exit_status)
    except (OSError, MemoryError) as error:
        reason = str(error) or "Out of memory"
        complain(f"{reason}. Nothing that was stored is lost: mend this, and run again to resume.")
        sys.exit(1)
