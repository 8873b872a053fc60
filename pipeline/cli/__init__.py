"""The command line. Commands import their work when they run, so that `--help` is instant."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence

import typer

from pitchcast.pipeline.cli import commands, data
from pitchcast.pipeline.errors import PitchcastError

_INTERRUPTED = 130

app = typer.Typer(
    help="Football forecasts from a stacked ensemble. Start with: pitchcast run quickstart",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    commands.run,
    commands.compare,
    commands.predict,
    data.matches,
    data.fetch,
    commands.models,
    commands.audit,
):
    app.command()(command)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command, and end with its exit status."""
    from pitchcast.pipeline.cli.terminal import complain, notify, terminal

    # Importing pandas and scikit-learn sets off many collections that find no garbage, and so does
    # the exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    try:
        with terminal():
            # Patterns are ours to expand. On Windows, Typer would turn one into many arguments.
            app(arguments, prog_name="pitchcast", windows_expand_args=False)
    except (KeyboardInterrupt, SystemExit) as ending:
        if isinstance(ending, SystemExit) and ending.code != _INTERRUPTED:
            raise
        notify("Stopped. Finished work is cached: run again to resume.")
        sys.exit(_INTERRUPTED)
    except PitchcastError as error:
        if os.environ.get("PITCHCAST_TRACEBACK"):
            raise
        complain(str(error))
        sys.exit(error.exit_status)
    except (OSError, MemoryError) as error:
        reason = str(error) or "Out of memory"
        complain(f"{reason}. Nothing that was stored is lost: fix this, and run again to resume.")
        sys.exit(1)
