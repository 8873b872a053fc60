"""Workers on a Dask cluster."""

import logging
import os
import runpy
import subprocess
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from typing import Any
from uuid import uuid4

from pitchcast.pipeline.errors import InputError, PitchcastError, UnreachableError
from pitchcast.pipeline.execution.jobs import Reply, serve
from pitchcast.pipeline.execution.processes import end_with, start_python, stop

CONNECT_SECONDS = 10
PATIENCE_SECONDS = 60
"""How long a cluster may be without a worker that takes jobs, as while workers start."""

_RESUME = "Finished work is cached: run again to resume"


class DaskCluster:
    """A client of the scheduler at `address`, or of a new one with `count` workers for `local`."""

    def __init__(self, address: str, count: int) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise InputError('cluster: this needs Dask. Run: pip install ".[dask]"') from error
        self._address = address
        self._threads = count
        self._stalled_since: float | None = None
        with ExitStack() as resources:
            resources.enter_context(_quiet_dask())
            if address == "local":
                address = resources.enter_context(_local_cluster(count))
            try:
                self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
            except (OSError, ValueError) as error:
                raise UnreachableError(
                    f"cluster: no Dask scheduler answers at {address} ({error}). "
                    "Check the address, or use --set cluster=local."
                ) from error
            resources.push(self._disconnect)
            self.check()
            self._resources = resources.pop_all()

    def capacity(self) -> int:
        """How many jobs can run at once."""
        return self._threads

    def submit(self, request: bytes, on_done: Callable[[Any], None]) -> Any:
        """Start a job, and call `on_done` with its future when it ends."""
        self._check_scheduler()
        with self._explained(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            future = self._client.submit(_serve, request, key=f"pitchcast-{uuid4().hex}")
        future.add_done_callback(on_done)
        return future

    def collect(self, future: Any) -> Reply:
        """The reply to a job that has ended."""
        with self._explained():
            while True:
                # If its worker dies before the reply is fetched, the job waits for another.
                with suppress(TimeoutError):
                    worker, reply = future.result(timeout=CONNECT_SECONDS)
                    break
                self.check()
            future.release()
            self._stalled_since = None
            if reply.needs_renewal and self._address == "local":
                self._client.restart_workers([worker], raise_for_error=False)
        return reply

    def check(self) -> None:
        """Raise if waiting longer is of no use."""
        self._check_scheduler()
        with self._explained():
            threads, paused = self._client.run_on_scheduler(_state_of_workers())
        if threads:
            self._threads, self._stalled_since = threads, None
            return
        self._stalled_since = self._stalled_since or time.monotonic()
        if time.monotonic() - self._stalled_since < PATIENCE_SECONDS:
            return
        if paused:
            raise PitchcastError(
                f"cluster: Dask has paused every worker at {self._address} for lack of memory. "
                f"Give each about 2 GB (dask worker --memory-limit 2GB). {_RESUME}."
            )
        raise UnreachableError(
            f"cluster: the Dask scheduler at {self._address} has had no workers for "
            f"{PATIENCE_SECONDS} seconds. Start some (dask worker ADDRESS). {_RESUME}."
        )

    def close(self) -> None:
        """Leave the cluster, which drops our unfinished jobs, and end it if it is local."""
        self._resources.close()

    def _disconnect(self, *_: object) -> None:
        with suppress(OSError, CancelledError):
            self._client.close(timeout=2)

    def _check_scheduler(self) -> None:
        if self._client.status != "running":
            raise self._lost()

    def _lost(self) -> UnreachableError:
        return UnreachableError(
            f"cluster: the Dask scheduler at {self._address} stopped answering. {_RESUME}."
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """A job's own errors come back in its reply, so any that is raised here is Dask's."""
        from distributed import KilledWorker

        try:
            yield
        except PitchcastError:
            raise
        except KilledWorker as error:
            raise PitchcastError(
                "cluster: a job killed each Dask worker that tried it, most likely for lack of "
                f"memory. Give each about 2 GB. {_RESUME}."
            ) from error
        except (OSError, CancelledError) as error:
            raise self._lost() from error
        except Exception as error:
            self._check_scheduler()
            raise PitchcastError(
                f"cluster: Dask could not run a job ({type(error).__name__}: {error}). The "
                "scheduler and its workers need the same versions of Python and pitchcast."
            ) from error


def _serve(request: bytes) -> tuple[str, Reply]:
    from distributed import get_worker

    return get_worker().address, serve(request)


def _state_of_workers() -> Callable[[Any], tuple[int, int]]:
    # A local function is sent by value, so the scheduler need not import pitchcast to run it.
    def state(dask_scheduler: Any) -> tuple[int, int]:
        workers = dask_scheduler.workers.values()
        threads = sum(worker.nthreads for worker in workers if worker.status.name == "running")
        return threads, sum(worker.status.name == "paused" for worker in workers)

    return state


@contextmanager
def _local_cluster(count: int) -> Iterator[str]:
    """Dask's own local workers would run a user's script again, and print tracebacks on Ctrl-C."""
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=0,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        silence_logs=logging.CRITICAL,
    ) as cluster:
        # Dask pauses a worker near its limit until memory is freed, which TensorFlow never does.
        options = ["--memory-limit=0", "--nthreads=1", f"--nworkers={count}", "--no-dashboard"]
        script = f"from {__name__} import run_workers; run_workers({os.getpid()})"
        arguments = ["-c", script, "worker", cluster.scheduler_address, "--host=127.0.0.1"]
        workers = start_python(
            [*arguments, *options], stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        try:
            yield cluster.scheduler_address
        finally:
            stop(workers)


def run_workers(parent_id: int) -> None:
    """Run the `dask` command with this process's arguments, for as long as the parent lives."""
    end_with(parent_id)
    runpy.run_module("dask", run_name="__main__")


@contextmanager
def _quiet_dask() -> Iterator[None]:
    """Dask logs a traceback for each failure that we explain in a line."""
    logger = logging.getLogger("distributed")
    level = logger.level
    logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        logger.setLevel(level)
