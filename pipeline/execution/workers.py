"""Independent jobs, run in this process, in local workers or on a Dask cluster."""

import logging
import signal
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack
from functools import cache, partial
from typing import Any, Self, TypeVar

from pitchcast.models.threads import one_thread
from pitchcast.pipeline.errors import InputError, PitchcastError, UnreachableError
from pitchcast.pipeline.execution.cache import MISSING, Cache
from pitchcast.pipeline.execution.progress import progress

T = TypeVar("T")

# Each worker may hold its own TensorFlow, at about 1 GB.
MAX_DEFAULT_WORKERS = 8
_WORKER_BYTES = 1_550_000_000


class Workers:
    """Runs jobs through joblib. Results are cached here, so workers need no shared disk."""

    def __init__(self, cache: Cache, *, count: int | None = 1, cluster: str | None = None) -> None:
        self.cache = cache
        self.count = count
        self.cluster = cluster
        self._started = False
        self._resources = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def map(self, jobs: Sequence[partial[T]], description: str, *, cached: bool = True) -> list[T]:
        """Each job's result, in order. Each is stored as it ends, so a stopped run resumes."""
        store = self.cache if cached else Cache(enabled=False)
        keys = [store.key(job) for job in jobs]
        results = [store.get(key) for key in keys]
        pending = {index: job for index, job in enumerate(jobs) if results[index] is MISSING}
        if pending:
            with progress(description, len(pending)) as advance:
                for index, result in self._finished(pending):
                    store.put(keys[index], result)
                    results[index] = result
                    advance()
        return results

    def _finished(self, jobs: dict[int, partial[T]]) -> Iterator[tuple[int, T]]:
        from joblib import Parallel, cpu_count, delayed, parallel_config

        count = self.count or min(cpu_count(), MAX_DEFAULT_WORKERS)
        options: dict[str, Any]
        if self.cluster:
            if not self._started:
                self._connect(self.cluster, count)
            options = {"backend": "dask", "n_jobs": -1}
        elif count > 1 and (len(jobs) > 1 or self._started):
            options = {"backend": "loky", "n_jobs": count, "initializer": _start_worker}
        else:
            yield from (_execute(index, job) for index, job in jobs.items())
            return
        self._started = True
        with parallel_config(**options):
            parallel = Parallel(return_as="generator_unordered", batch_size=1, max_nbytes=None)
        try:
            with warnings.catch_warnings():
                # Neither a worker that is renewed nor a run that is cut short is news to users.
                warnings.filterwarnings("ignore", category=UserWarning, module="joblib")
                yield from parallel(delayed(_execute)(index, job) for index, job in jobs.items())
        except BrokenExecutor as error:
            raise PitchcastError(
                "A worker process died, most likely for lack of memory. Finished work is cached: "
                "run again, perhaps with --set workers=1."
            ) from error

    def _connect(self, cluster: str, count: int) -> None:
        try:
            from distributed import Client, LocalCluster
        except ImportError as error:
            raise InputError('cluster: this needs Dask. Run: pip install ".[dask]"') from error
        address: Any = cluster
        if cluster == "local":
            address = self._resources.enter_context(
                LocalCluster(
                    n_workers=count,
                    threads_per_worker=1,
                    dashboard_address="127.0.0.1:0",
                    silence_logs=logging.CRITICAL,
                )
            )
        try:
            self._resources.enter_context(Client(address, timeout=10))
        except (OSError, ValueError) as error:
            raise UnreachableError(
                f"cluster: no Dask scheduler answers at {cluster} ({error}). "
                "Check the address, or use --set cluster=local."
            ) from error


def _execute(index: int, job: partial[T]) -> tuple[int, T]:
    with one_thread():
        result = job()
    _cap_worker_memory()
    return index, result


@cache
def _cap_worker_memory() -> None:
    """XLA never frees what it compiles, so a long search needs new workers now and then.

    joblib renews one that has grown by some amount since its first job. Its own amount is less
    than TensorFlow takes to import, and any fixed one depends on whether that job imported it.
    """
    from joblib.externals.loky import process_executor
    from psutil import Process

    room = _WORKER_BYTES - Process().memory_info().rss
    process_executor._MAX_MEMORY_LEAK_SIZE = max(room, process_executor._MAX_MEMORY_LEAK_SIZE)


def _start_worker() -> None:
    # The parent answers Ctrl-C, and ends its workers without their tracebacks.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
