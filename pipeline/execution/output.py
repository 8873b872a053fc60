"""The output folder, in which only files that we wrote are ever replaced or removed."""

import hashlib
import json
import shutil
from collections.abc import Collection, Mapping
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.execution.storage import write_whole

FORMAT_VERSION = 1
_OURS = ".pitchcast"


class _Manifest(BaseModel, defer_build=True):
    files: list[tuple[str, str]]


class OutputFolder:
    """A manifest of checksums tells our files from the user's, and from ours that they edited."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._manifest = path / _OURS / "manifest.json"

    def check(self, names: Collection[str]) -> None:
        """Fail now, not after the work, if these files cannot be written."""
        with self._lock():
            self._refuse_to_overwrite(names, self._written())

    def replace(self, files: Mapping[str, bytes]) -> None:
        """Swap the previous run's files for these, once all are safely on the disk."""
        staging = self.path / _OURS / "staging"
        checksums = {name: _checksum(content) for name, content in files.items()}
        with self._lock():
            previous = self._written()
            self._refuse_to_overwrite(files, previous)
            try:
                for name, content in files.items():
                    write_whole(staging / name, content)
                    (self.path / name).parent.mkdir(parents=True, exist_ok=True)
                # Listing both runs first means that a crash below leaves no file unclaimed.
                self._record(previous, checksums)
                for name in files:
                    (staging / name).replace(self.path / name)
                for name in previous.keys() - checksums.keys():
                    (self.path / name).unlink()
                self._record(checksums)
            finally:
                shutil.rmtree(staging, ignore_errors=True)

    def _lock(self) -> FileLock:
        try:
            (self.path / _OURS).mkdir(parents=True, exist_ok=True)
        except (FileExistsError, NotADirectoryError, PermissionError) as error:
            raise InputError(
                f"--out: cannot use {self.path} as a folder ({error.strerror}). Choose another."
            ) from error
        return FileLock(self.path / _OURS / "lock")

    def _written(self) -> dict[str, str]:
        """The files here that are still as we wrote them."""
        intact = {}
        for name, checksum in self._listed() or ():
            path = self.path / name
            inside = path.resolve().is_relative_to(self.path.resolve())
            if inside and path.is_file() and _checksum(path.read_bytes()) == checksum:
                intact[name] = checksum
        return intact

    def _listed(self) -> list[tuple[str, str]] | None:
        """The manifest's names and checksums, or None if it is damaged."""
        try:
            return _Manifest.model_validate_json(self._manifest.read_bytes()).files
        except FileNotFoundError:
            return []
        except ValidationError:
            return None

    def _refuse_to_overwrite(self, names: Collection[str], ours: Collection[str]) -> None:
        foreign = [name for name in names if name not in ours and (self.path / name).exists()]
        if foreign and self._listed() is None:
            raise InputError(
                f"--out: {self._manifest} is damaged, so there is no telling whether pitchcast "
                f"wrote {', '.join(foreign)}. Move {self.path} away, or choose another --out."
            )
        if foreign:
            raise InputError(
                f"--out: {self.path} holds {', '.join(foreign)}, which pitchcast did not write or "
                "which has been edited since. Move it away, or choose another --out."
            )

    def _record(self, *runs: Mapping[str, str]) -> None:
        files = [entry for checksums in runs for entry in checksums.items()]
        write_whole(self._manifest, json.dumps({"format": FORMAT_VERSION, "files": files}).encode())


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
