"""Worker processes on this machine.

`multiprocessing` would run a user's script again in each worker. loky does not, but it replaces a
worker that has grown by 300 MB, which is less than TensorFlow takes to import.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import psutil

from pitchcast.pipeline.execution.jobs import Reply, serve, worker_died

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class LocalProcesses:
    """Up to `count` workers, each started when it is first needed and fed by a thread here."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._threads = ThreadPoolExecutor(count, "pitchcast-worker")
        self._idle: list[subprocess.Popen[bytes]] = []
        self._processes: set[subprocess.Popen[bytes]] = set()
        self._lock = threading.Lock()
        self._stop_all = weakref.finalize(self, _stop_each, self._processes)

    def capacity(self) -> int:
        """How many jobs can run at once."""
        return self._count

    def submit(self, request: bytes, on_done: Callable[[Any], None]) -> Future[Reply]:
        """Start a job, and call `on_done` with its future when it ends."""
        future = self._threads.submit(self._exchange, request)
        future.add_done_callback(on_done)
        return future

    def collect(self, future: Future[Reply]) -> Reply:
        """The reply to a job that has ended."""
        return future.result()

    def check(self) -> None:
        """Nothing can stall here: a worker that dies closes its pipe, which ends its job."""

    def close(self) -> None:
        """End the workers at once, whatever they are doing."""
        with self._lock:
            self._stop_all()
        self._threads.shutdown(cancel_futures=True)

    def _exchange(self, request: bytes) -> Reply:
        with self._lock:
            if not self._stop_all.alive:
                raise worker_died()
            process = self._idle.pop() if self._idle else _start_worker()
            self._processes.add(process)
        assert process.stdin and process.stdout
        try:
            pickle.dump(request, process.stdin)
            process.stdin.flush()
            reply: Reply = pickle.load(process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError) as error:
            raise worker_died() from error
        if reply.needs_renewal:
            stop(process)
        else:
            self._idle.append(process)
        return reply


def start_python(arguments: Sequence[str], **streams: Any) -> subprocess.Popen[bytes]:
    """A Python that imports what this one would, and that Ctrl-C does not reach.

    This process answers Ctrl-C by ending the others, so that they print no tracebacks.
    """
    path = os.pathsep.join(entry or os.curdir for entry in sys.path if isinstance(entry, str))
    return subprocess.Popen(
        [sys.executable, "-P", *arguments],
        env=os.environ | _ONE_THREAD | {"PYTHONPATH": path},
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        **streams,
    )


def stop(process: subprocess.Popen[bytes]) -> None:
    """End a process and those that it started."""
    if process.poll() is None:
        _kill_family(process.pid)
    process.wait()
    for pipe in filter(None, (process.stdin, process.stdout)):
        with suppress(OSError):
            pipe.close()


def end_with(parent_id: int) -> None:
    """End this process and its children once that one has gone, even if it was killed outright."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(parent_id)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        _kill_family(os.getpid())

    threading.Thread(target=watch, daemon=True).start()


def work(parent_id: int) -> None:
    """A worker's whole life: answer the requests on standard input until it closes."""
    end_with(parent_id)
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # What a model prints must not be taken for a reply.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError), replies:
        while True:
            pickle.dump(serve(pickle.load(requests)), replies)
            replies.flush()


def _start_worker() -> subprocess.Popen[bytes]:
    script = f"from {__name__} import work; work({os.getpid()})"
    return start_python(["-u", "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def _stop_each(processes: set[subprocess.Popen[bytes]]) -> None:
    for process in processes:
        stop(process)


def _kill_family(process_id: int) -> None:
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(process_id)
        for member in (*process.children(recursive=True), process):
            with suppress(psutil.NoSuchProcess):
                member.kill()
