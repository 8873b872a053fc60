"""Independent jobs, run in this process, in local workers or on a Dask cluster."""

from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from copy import deepcopy
from functools import partial
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any, Self, TypeVar

from pitchcast.pipeline.execution.cache import MISSING, Cache, Conditions, keys_of
from pitchcast.pipeline.execution.hidden_inputs import report_hidden_input
from pitchcast.pipeline.execution.jobs import execute
from pitchcast.pipeline.execution.pickling import JobPickler
from pitchcast.pipeline.execution.progress import progress

if TYPE_CHECKING:
    from pitchcast.pipeline.execution.cluster import DaskCluster
    from pitchcast.pipeline.execution.processes import LocalProcesses

T = TypeVar("T")

# Each worker may hold its own TensorFlow, at about 1 GB.
MAX_DEFAULT_WORKERS = 8


class Workers:
    """Runs jobs, and caches their results here, so that workers need no shared disk.

    Workers start when they are first needed, and end with the `with` block.

    Args:
        cache: Where results are kept.
        count: The number of processes: 1 works in this one, and None starts one for each core.
        cluster: A Dask scheduler's address, or `local`, to work there instead.
    """

    def __init__(self, cache: Cache, *, count: int | None = 1, cluster: str | None = None) -> None:
        self.cache = cache
        self.count = count
        self.cluster = cluster
        self._pool: LocalProcesses | DaskCluster | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pool, self._pool = self._pool, None
        if pool:
            pool.close()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_pool": None}

    def map(self, jobs: Sequence[partial[T]], description: str, *, cached: bool = True) -> list[T]:
        """Each job's result, in order. Each is stored as it ends, so a stopped run resumes.

        Equal jobs run once, even if the cache is off. With `cached=False` jobs are not compared or
        stored at all. A job or a result that cannot be pickled is computed in this process.
        """
        keys: list[str | None] = [None] * len(jobs)
        conditions = Conditions()
        if cached:
            keys, conditions = keys_of(jobs)
        first: dict[str, int] = {}
        sources = [first.setdefault(key, at) if key else at for at, key in enumerate(keys)]
        results = {at: self.cache.get(keys[at]) for at in dict.fromkeys(sources)}
        pending = {at: jobs[at] for at, result in results.items() if result is MISSING}
        if pending:
            finished = self._finished(pending, conditions)
            with progress(description, len(pending)) as advance, closing(finished):
                saw_hidden_input = False
                for at, (result, may_store) in finished:
                    results[at] = result
                    if not may_store:
                        saw_hidden_input = True
                        report_hidden_input()
                    # Code that has read a file once may keep its content for the jobs that follow.
                    elif not saw_hidden_input or self.cache.key(jobs[at]):
                        self.cache.put(keys[at], result)
                    advance()
        return [
            results[at] if at == source else _copy(results[source])
            for at, source in enumerate(sources)
        ]

    def _finished(
        self, jobs: dict[int, partial[T]], conditions: Conditions
    ) -> Generator[tuple[int, tuple[T, bool]], None, None]:
        """Each job's place, and what `execute` returned for it, as they end."""
        here = list(jobs)
        if pool := self._pool_for(len(jobs)):
            here = []
            try:
                for at, outcome in _sent(pool, jobs, conditions):
                    if outcome is None:
                        here.append(at)
                    else:
                        yield at, outcome
            except BaseException:
                # Jobs that are still running would hold up the next call.
                self.__exit__()
                raise
        for at in here:
            yield at, execute(jobs[at], conditions)

    def _pool_for(self, jobs: int) -> "LocalProcesses | DaskCluster | None":
        if self._pool is None and (self.cluster or (jobs > 1 and self.count != 1)):
            from joblib import cpu_count

            from pitchcast.pipeline.execution.cluster import DaskCluster
            from pitchcast.pipeline.execution.processes import LocalProcesses

            count = self.count or min(cpu_count(), MAX_DEFAULT_WORKERS)
            if self.cluster:
                self._pool = DaskCluster(self.cluster, count)
            elif count > 1:
                self._pool = LocalProcesses(count)
        return self._pool


def _sent(
    pool: "LocalProcesses | DaskCluster", jobs: dict[int, partial[T]], conditions: Conditions
) -> Iterator[tuple[int, tuple[T, bool] | None]]:
    """As `Workers._finished`, with None for a job that could not be sent or brought back."""
    pickler, waiting = JobPickler(), deque(jobs)
    running: dict[Any, int] = {}
    ended: SimpleQueue[Any] = SimpleQueue()
    while waiting or running:
        # Enough that no worker waits, but not all: each pickle holds its own copy of the data.
        if waiting and len(running) < 2 * pool.capacity():
            at = waiting.popleft()
            try:
                request = pickler.dumps((jobs[at], conditions))
            except Exception:  # Any object's own `__reduce__` may raise anything.
                yield at, None
            else:
                running[pool.submit(request, ended.put)] = at
            continue
        try:
            future = ended.get(timeout=1)
        except Empty:
            pool.check()
        else:
            yield running.pop(future), pool.collect(future).opened()


def _copy(result: T) -> T:
    """Equal jobs must not share a result, which their callers may go on to change."""
    with suppress(Exception):
        return deepcopy(result)
    return result
