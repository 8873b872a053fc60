"""Where pitchcast keeps things between runs, and how it writes them whole."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

import platformdirs


def data_folder() -> Path:
    """Downloads and the ledger. Never cleared by us."""
    return Path(os.environ.get("PITCHCAST_DATA_DIR") or platformdirs.user_data_dir("pitchcast"))


def cache_folder() -> Path:
    """Results that can be computed again. Safe to delete."""
    return Path(os.environ.get("PITCHCAST_CACHE_DIR") or platformdirs.user_cache_dir("pitchcast"))


def write_whole(path: Path, content: bytes, *, durable: bool = True) -> None:
    """Replace `path` so that a reader, or a crash, finds the old content or the new.

    `durable` also covers a power cut, at the price of waiting for the disk. A symbolic link stays,
    and its target is replaced. A private file stays private.
    """
    path = Path(os.path.realpath(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            with suppress(FileNotFoundError):
                shutil.copymode(path, partial)
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
