"""Several tasks that take turns, so that the workers get all their jobs at once.

Each task is ordinary code that calls `Workers.map`. It has a thread of its own, but only as a
place to pause: one thread runs at a time, so tasks need no locks and their order is repeatable.
"""

from collections import deque
from collections.abc import Callable, Sequence
from contextvars import copy_context
from dataclasses import dataclass
from functools import partial
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar

from pitchcast.pipeline.errors import PitchcastError, UnreachableError
from pitchcast.pipeline.execution.hidden_inputs import report_hidden_input, watched
from pitchcast.pipeline.execution.workers import Workers

T = TypeVar("T")

# Each task that has started holds its own data.
_MOST_AT_ONCE = 16


@dataclass(frozen=True)
class _Request:
    jobs: Sequence[partial]
    description: str
    cached: bool


@dataclass(frozen=True)
class _Outcome:
    value: Any = None
    error: BaseException | None = None
    saw_hidden_input: bool = False

    def opened(self) -> Any:
        if self.saw_hidden_input:
            report_hidden_input()
        if self.error:
            raise self.error
        return self.value


class _Turn(Workers):
    """What a task takes for its workers. `map` pauses it until the others have had their turn."""

    def __init__(self, task: Callable[[Workers], Any], workers: Workers) -> None:
        super().__init__(workers.cache, count=workers.count, cluster=workers.cluster)
        self.inbox: SimpleQueue[_Outcome] = SimpleQueue()
        self._outbox: SimpleQueue[_Request | _Outcome] = SimpleQueue()
        Thread(target=copy_context().run, args=(self._work, task), daemon=True).start()

    def map(self, jobs: Sequence[partial[T]], description: str, *, cached: bool = True) -> list[T]:
        self._outbox.put(_Request(jobs, description, cached))
        return self.inbox.get().opened()

    def resume(self, answer: _Outcome) -> _Request | _Outcome:
        """Let the task run until it asks for more jobs, or ends."""
        self.inbox.put(answer)
        return self._outbox.get()

    def _work(self, task: Callable[[Workers], Any]) -> None:
        try:
            self.inbox.get().opened()
            self._outbox.put(_Outcome(task(self)))
        except BaseException as error:
            self._outbox.put(_Outcome(error=error))


def in_lockstep(tasks: Sequence[Callable[[Workers], T]], workers: Workers) -> list[T]:
    """Each task's result. A task is given the `Workers` that it must use.

    A job that fails raises its error only in the tasks that asked for it.
    """
    if workers.count == 1 and not workers.cluster:
        return [task(workers) for task in tasks]
    waiting, results = deque(enumerate(tasks)), {}
    turns: dict[int, _Turn] = {}
    answers: dict[int, _Outcome] = {}
    try:
        while waiting or turns:
            while waiting and len(turns) < _MOST_AT_ONCE:
                at, task = waiting.popleft()
                turns[at], answers[at] = _Turn(task, workers), _Outcome()
            requests = {}
            for at, turn in list(turns.items()):
                if isinstance(said := turn.resume(answers.pop(at)), _Request):
                    requests[at] = said
                else:
                    del turns[at]
                    results[at] = said.opened()
            for cached in (True, False):
                if alike := {at: each for at, each in requests.items() if each.cached == cached}:
                    answers |= _answered(alike, workers, cached)
    finally:
        for turn in turns.values():
            turn.inbox.put(_Outcome(error=GeneratorExit()))
    return [results[at] for at in range(len(tasks))]


def _answered(requests: dict[int, _Request], workers: Workers, cached: bool) -> dict[int, _Outcome]:
    jobs = [job for each in requests.values() for job in each.jobs]
    description = "; ".join(dict.fromkeys(e.description for e in requests.values() if e.jobs))
    try:
        done, is_complete = watched(partial(workers.map, jobs, description, cached=cached))
    except UnreachableError:
        raise
    except PitchcastError as error:
        if len(requests) == 1:
            return dict.fromkeys(requests, _Outcome(error=error))
        # Find out whose job it was. Those that had finished are in the cache.
        return {at: _answered({at: each}, workers, cached)[at] for at, each in requests.items()}
    results = iter(done)
    return {
        at: _Outcome([next(results) for _ in each.jobs], saw_hidden_input=not is_complete)
        for at, each in requests.items()
    }
