"""A disposable store of results, keyed by the function, its arguments and our code."""

import dataclasses
import hashlib
import pickle
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, partial
from importlib import metadata
from pathlib import Path
from typing import Any, TypeVar

import cloudpickle
import numpy as np
import pandas as pd
from pydantic import BaseModel

from pitchcast import models, pipeline
from pitchcast.pipeline.execution.storage import cache_folder, write_whole

T = TypeVar("T")

MISSING: Any = object()
LIBRARIES = ("numpy", "pandas", "scipy", "scikit-learn", "tensorflow", "keras", "matplotlib")
_KEPT_SECONDS = 30 * 24 * 3600
_CHECKSUM_BYTES = hashlib.sha256().digest_size


class Cache:
    """Results on disk. A missing, damaged or unwritable entry only costs time."""

    def __init__(self, *, enabled: bool = True) -> None:
        self.folder = cache_folder() / "results" if enabled else None

    def call(self, function: Callable[..., T], *args: Any, **kwargs: Any) -> T:
        """`function(*args, **kwargs)`, computed at most once for equal arguments."""
        job = partial(function, *args, **kwargs)
        return self.remember(job, job)

    def remember(self, identity: object, compute: Callable[[], T]) -> T:
        """The stored result for `identity`, which must cover all that `compute` depends on."""
        key = self.key(identity)
        result = self.get(key)
        if result is MISSING:
            result = compute()
            self.put(key, result)
        return result

    def key(self, identity: object) -> str:
        return digest((_code_digest(), identity)) if self.folder else ""

    def get(self, key: str) -> Any:
        if self.folder is None:
            return MISSING
        path = self.folder / key
        try:
            stored = path.read_bytes()
            path.touch()
        except OSError:
            return MISSING
        checksum, payload = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        return pickle.loads(payload) if hashlib.sha256(payload).digest() == checksum else MISSING

    def put(self, key: str, result: object) -> None:
        if self.folder is None:
            return
        payload = cloudpickle.dumps(result)
        with suppress(OSError):
            checksum = hashlib.sha256(payload).digest()
            write_whole(self.folder / key, checksum + payload, durable=False)

    def prune(self) -> None:
        """Delete entries that no run has used for a month."""
        for path in self.folder.glob("*") if self.folder else ():
            with suppress(OSError):
                if time.time() - path.stat().st_mtime > _KEPT_SECONDS:
                    path.unlink()


def digest(value: object) -> str:
    """A hash of content. Pickles will not do: equal frames pickle differently."""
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


@cache
def library_versions() -> dict[str, str]:
    return {name: metadata.version(name) for name in ("pitchcast", *LIBRARIES)}


@cache
def _code_digest() -> str:
    files = [
        path
        for package in (models, pipeline)
        for path in sorted(Path(package.__path__[0]).rglob("*.*"))
        if path.suffix in {".py", ".csv", ".yaml"}
    ]
    return digest((library_versions(), [path.read_bytes() for path in files]))
