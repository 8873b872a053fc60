"""A disposable store of results, keyed by all the data and code that made them."""

import dataclasses
import hashlib
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import cloudpickle
import numpy as np
import pandas as pd
from pydantic import BaseModel

from pitchcast.pipeline.execution import pickling
from pitchcast.pipeline.execution.environment import UnknownCodeError, library_versions, running
from pitchcast.pipeline.execution.fingerprint import Fingerprinter
from pitchcast.pipeline.execution.hidden_inputs import report_hidden_input, watch_reads, watched
from pitchcast.pipeline.execution.storage import cache_folder, write_whole

__all__ = ["MISSING", "Cache", "Conditions", "digest", "keys_of", "library_versions"]

T = TypeVar("T")

MISSING: Any = object()
_KEPT_SECONDS = 30 * 24 * 3600
_CHECKSUM_BYTES = hashlib.sha256().digest_size


@dataclass(frozen=True)
class Conditions:
    """What some keys assume about the process that computes their results."""

    environment: str | None = None
    """`Environment.describe` of `packages`. None where nothing is to be stored."""
    packages: frozenset[str] = frozenset()
    has_user_code: bool = False

    def run(self, compute: Callable[[], T]) -> tuple[T, bool]:
        """The result, and whether the assumptions held, so that it may be stored."""
        if self.has_user_code:
            watch_reads()
        result, is_complete = watched(compute)
        if self.environment and running(self.packages) != self.environment:
            report_hidden_input()
            return result, False
        return result, is_complete


def keys_of(identities: Sequence[object]) -> tuple[list[str | None], Conditions]:
    """Each identity's key, or None for one that cannot be fingerprinted."""
    try:
        fingerprinter = Fingerprinter()
        environment = fingerprinter.environment
        own = environment.describe()
        found = [fingerprinter.of(identity) for identity in identities]
        used = frozenset(environment.used)
        whole = environment.describe(used)
    except (UnknownCodeError, OSError):
        return [None] * len(identities), Conditions()
    keys = [each and hashlib.sha256(f"{own}{each}".encode()).hexdigest() for each in found]
    return keys, Conditions(whole, used, fingerprinter.found_user_code)


class Cache:
    """Results on disk. One that is missing, damaged or cannot be stored only costs time."""

    def __init__(self, *, enabled: bool = True) -> None:
        self.folder = cache_folder() / "results" if enabled else None

    @contextmanager
    def at_least_temporary(self) -> Iterator[None]:
        """Within the block, even a cache that is off keeps results, and then deletes them."""
        if self.folder:
            yield
            return
        with TemporaryDirectory(prefix="pitchcast-", ignore_cleanup_errors=True) as folder:
            self.folder = Path(folder)
            try:
                yield
            finally:
                self.folder = None

    def call(self, function: Callable[..., T], *args: Any, **kwargs: Any) -> T:
        """`function(*args, **kwargs)`, computed at most once for equal code and arguments."""
        job = partial(function, *args, **kwargs)
        return self.remember(job, job)

    def remember(self, identity: object, compute: Callable[[], T]) -> T:
        """The stored result for `identity`, which must cover all that `compute` depends on."""
        if self.folder is None:
            return compute()
        (key,), conditions = keys_of([identity])
        result = self.get(key)
        if result is MISSING:
            result, may_store = conditions.run(compute)
            if may_store:
                self.put(key, result)
        return result

    def key(self, identity: object) -> str | None:
        """The name under which a result is stored, or None if it would not be."""
        return keys_of([identity])[0][0] if self.folder else None

    def get(self, key: str | None) -> Any:
        """The stored result, or `MISSING`."""
        if self.folder is None or key is None:
            return MISSING
        path = self.folder / key
        # Unpickling runs the code of whatever was stored, which may raise anything.
        with suppress(Exception):
            stored = path.read_bytes()
            checksum, payload = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
            if hashlib.sha256(payload).digest() == checksum:
                with suppress(OSError):
                    path.touch()
                return pickling.loads(payload)
        return MISSING

    def put(self, key: str | None, result: object) -> None:
        """Store a result, if it can be pickled and written."""
        if self.folder is None or key is None:
            return
        with suppress(Exception):
            payload = pickling.dumps(result)
            checksum = hashlib.sha256(payload).digest()
            write_whole(self.folder / key, checksum + payload, durable=False)

    def prune(self) -> None:
        """Delete entries that no run has used for a month."""
        for path in self.folder.glob("*") if self.folder else ():
            with suppress(OSError):
                if time.time() - path.stat().st_mtime > _KEPT_SECONDS:
                    path.unlink()


def digest(value: object) -> str:
    """A hash of plain data that is the same in every release, so it can be stored and compared.

    It knows code only by name. A cache key needs `Cache.key`, which reads the code itself.
    """
    hasher = hashlib.sha256()
    _feed(hasher.update, value)
    return hasher.hexdigest()


def _feed(update: Callable[[bytes], None], value: Any) -> None:
    update(f"<{type(value).__name__}>".encode())
    parts: Any = ()
    if isinstance(value, bytes):
        update(hashlib.sha256(value).digest())
    elif isinstance(value, pd.DataFrame | pd.Series | pd.Index):
        names = list(value.columns) if isinstance(value, pd.DataFrame) else value.name
        parts = (names, pd.util.hash_pandas_object(value).to_numpy())
    elif isinstance(value, np.ndarray):
        content = value.tolist() if value.dtype == object else value.tobytes()
        parts = (value.shape, str(value.dtype), content)
    elif isinstance(value, partial):
        parts = (value.func, value.args, value.keywords)
    elif isinstance(value, BaseModel):
        parts = (dict(value),)
    elif hasattr(value, "__qualname__"):
        parts = (value.__module__, value.__qualname__, getattr(value, "__self__", None))
    elif dataclasses.is_dataclass(value):
        parts = [getattr(value, field.name) for field in dataclasses.fields(value) if field.compare]
    elif isinstance(value, Mapping):
        parts = value.items()
    elif isinstance(value, list | tuple):
        parts = value
    elif isinstance(value, set | frozenset):
        parts = sorted(value)
    elif isinstance(value, str | int | float | None):
        update(repr(value).encode())
    else:
        update(cloudpickle.dumps(value))
    for part in parts:
        _feed(update, part)
    update(b"</>")
