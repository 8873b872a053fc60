"""Running one job, and what is sent to a worker and back. The same for every kind of worker."""

import pickle
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pitchcast.pipeline.errors import PitchcastError
from pitchcast.pipeline.execution import pickling
from pitchcast.pipeline.execution.cache import Conditions

# XLA never frees what it compiles, so a long search needs new workers now and then.
WORKER_BYTES = 1_550_000_000
_LEAST_GROWTH_BYTES = 300_000_000
_starting_bytes: dict[bool, int] = {}


class WorkerTracebackError(Exception):
    """Where an error was raised in another process."""


@dataclass(frozen=True)
class Reply:
    """A worker's answer to one job."""

    pickled: bytes | None
    """What `execute` returned or raised. None if a result could not be pickled."""
    traceback: str | None = None
    needs_renewal: bool = False
    """The worker has grown so large that it should be replaced."""

    def opened(self) -> tuple[Any, bool] | None:
        """What `execute` returned, or None if it cannot be had here. Raises what the job raised."""
        found = None
        with suppress(Exception):
            found = pickling.loads(self.pickled or b"")
        if self.traceback is None:
            return found
        error = found or PitchcastError(f"A job failed: {self.traceback.splitlines()[-1]}")
        raise error from WorkerTracebackError(self.traceback)


def execute(job: Callable[[], Any], conditions: Conditions) -> tuple[Any, bool]:
    """The job's result, and whether it may be stored."""
    from pitchcast.models.threads import one_thread

    with one_thread():
        return conditions.run(job)


def serve(request: bytes) -> Reply:
    """Run the pickled arguments of `execute`."""
    outcome: object
    pickled = failure = None
    try:
        outcome = execute(*_opened(request))
    except (Exception, SystemExit) as error:
        outcome, failure = error, traceback.format_exc()
    with suppress(Exception):
        pickled = pickling.dumps(outcome)
    return Reply(pickled, failure, _has_outgrown())


def _opened(request: bytes) -> Any:
    try:
        # Not `pickling.loads`: a user's class must become what this job says that it is.
        return pickle.loads(request)
    except Exception as error:
        raise PitchcastError(
            f"A worker could not load its job: {type(error).__name__}: {error}. Workers need the "
            "same versions of Python, pitchcast and your models' libraries. To use none, "
            "run with --set workers=1 --set cluster=null."
        ) from error


def _has_outgrown() -> bool:
    """A new worker would help only if this one has grown since it loaded its libraries."""
    import psutil

    size = psutil.Process().memory_info().rss
    start = _starting_bytes.setdefault("tensorflow" in sys.modules, size)
    return size > max(WORKER_BYTES, start + _LEAST_GROWTH_BYTES)


def worker_died() -> PitchcastError:
    """The error for a job that took its worker with it."""
    return PitchcastError(
        "A worker process died, most likely for lack of memory. Finished work is cached: "
        "run again, perhaps with --set workers=1."
    )
