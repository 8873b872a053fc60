"""The code that a fingerprint names without reading it: Python's, pitchcast's and libraries'."""

import hashlib
import io
import json
import os
import platform
import re
import sys
import sysconfig
import time
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from pitchcast import models
from pitchcast.pipeline.execution import NOTHING_LOADED_BEFORE

LIBRARIES = ("numpy", "pandas", "scipy", "scikit-learn", "tensorflow", "keras", "matplotlib")
_OWN_SUFFIXES = (".py", ".csv", ".yaml", ".json", ".html", ".css")
_SITE_FOLDERS = ("site-packages", "dist-packages")
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")
_REQUIREMENT = re.compile(r"\nRequires-Dist: *([\w.-]+)(.*)")
_VERSION = re.compile(r"\nVersion: *(.*)")

if sys.platform == "linux":
    # psutil's answer is up to a second early here: it counts from a rounded time of boot.
    _TICKS = int(Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()[19]) + 2
    _BOOT = time.time() - time.clock_gettime(time.CLOCK_BOOTTIME)
    _PROCESS_START = _BOOT + _TICKS / os.sysconf("SC_CLK_TCK")
else:
    import psutil

    _PROCESS_START = psutil.Process().create_time()


class UnknownCodeError(Exception):
    """There is no telling what code would run, so its result must not be cached."""


class Environment:
    """What is installed at one moment. Make a new one for each batch of jobs.

    A file's content or a package's version stands for the code in memory only if it has not
    changed since this process started. Otherwise, asking for it raises `UnknownCodeError`.
    """

    def __init__(self) -> None:
        self.used: set[str] = set()
        """The installed packages that `library_of` has found."""
        self._installed = _installed()
        self._libraries: dict[str, str | None] = {}

    def describe(self, packages: Iterable[str] = ()) -> str:
        """A hash of Python, of pitchcast with all that it needs, and of these other packages."""
        return hashlib.sha256(f"{self._base}{self._versions(packages)}".encode()).hexdigest()

    @cached_property
    def _base(self) -> str:
        own = self._installed.get("pitchcast")
        needed = [*LIBRARIES, *(_requirements(own, "tracking") if own else ())]
        python = (sys.version_info, sys.platform, platform.machine())
        return f"{python}{_own_code()}{self._versions(needed)}"

    def library_of(self, module: str) -> str | None:
        """The versions behind a module, or None if it is the user's own. Imports nothing."""
        top = module.partition(".")[0]
        if top not in self._libraries:
            packages = self.packages_of(top)
            self._libraries[top] = None if packages is None else self._versions(packages)
            self.used.update(packages or ())
        return self._libraries[top]

    def packages_of(self, top: str) -> list[str] | None:
        """The installed packages that provide a top-level module: None if it is the user's own.

        Python and pitchcast, which `describe` always covers, need none.
        """
        if top == "pitchcast" or top in sys.builtin_module_names:
            return []
        if top == "__main__" or not (places := _places(top)):
            return None
        if top in sys.stdlib_module_names and places[0].startswith(("frozen", *_python_folders())):
            return []
        folders = {Path(place).absolute().parent for place in places}
        alike = "scikit-learn" if top == "sklearn" else _normalised(top)
        if alike in self._installed and folders == {self._installed[alike].parent}:
            return [alike]
        if folders <= {path.parent for path in self._installed.values()}:
            names = map(_normalised, _providers(tuple(self._installed.values())).get(top, ()))
            if found := sorted(self._installed.keys() & set(names)):
                return found
        loaded = [
            module for name, module in list(sys.modules.items()) if name.startswith(f"{top}.")
        ]
        files = [*places, *(vars(module).get("__file__") or "" for module in loaded if module)]
        if any(file.endswith((".so", ".pyd")) for file in files):
            raise UnknownCodeError(f"{top} is compiled, and has no version to go by")
        return None

    def _versions(self, packages: Iterable[str]) -> str:
        """Of these packages and, in turn, of all that they require."""
        versions: dict[str, str] = {}
        waiting = list(packages)
        while waiting:
            name = waiting.pop()
            if name not in versions and name != "pitchcast" and (path := self._installed.get(name)):
                _refuse_if_changed(path)
                versions[name] = _version(path)
                waiting += _requirements(path)
        return str(sorted(versions.items()))


def running(packages: frozenset[str]) -> str | None:
    """`Environment.describe` for the code that has run in this process, or None if unknown."""
    return _running(packages, len(sys.modules))


@lru_cache(maxsize=1)
def _running(packages: frozenset[str], modules_loaded: int) -> str | None:
    # Only an import can bring in other code, so look at the disk again only after one.
    try:
        return Environment().describe(packages)
    except (UnknownCodeError, OSError):
        return None


@cache
def library_versions() -> dict[str, str]:
    """The versions that a run records."""
    installed = _installed()
    names = ["pitchcast", *(name for name in LIBRARIES if name in installed)]
    return {name: metadata.version(name) for name in names}


def _own_code() -> str:
    # Plain strings: making hundreds of paths would take longer than reading the files.
    files = [
        f"{folder}{os.sep}{name}"
        for root in (models.__path__[0], str(Path(__file__).parents[1]))
        for folder, names in sorted(_folders(root))
        for name in sorted(names)
        if name.endswith(_OWN_SUFFIXES) and not name.startswith(".")
    ]
    for file in files:
        _refuse_if_changed(file)
    return _content(tuple(files))


def _folders(top: str) -> Iterator[tuple[str, list[str]]]:
    for folder, inner, names in os.walk(top):
        inner[:] = set(inner) - {"__pycache__"}
        yield folder, names


@cache
def _content(files: tuple[str, ...]) -> str:
    hasher = hashlib.sha256()
    for file in files:
        with io.FileIO(file) as content:
            name = os.fsencode(file.rpartition(os.sep)[2])
            hasher.update(name + hashlib.sha256(content.read()).digest())
    return hasher.hexdigest()


def _refuse_if_changed(path: str | Path) -> None:
    status = os.stat(path)  # noqa: PTH116
    # A time in the future comes from another machine's clock, and says nothing.
    start = max(_PROCESS_START, NOTHING_LOADED_BEFORE)
    if any(start < at < time.time() + 1 for at in (status.st_mtime, status.st_ctime)):
        raise UnknownCodeError(f"{path} has changed, and an older version may be in memory")


def _installed() -> dict[str, Path]:
    """Each package's metadata folder. `importlib.metadata` takes fifty times as long to say."""
    found: dict[str, Path] = {}
    for folder in filter(os.path.isdir, sys.path):
        # Anywhere else, an .egg-info lies beside source that is still being edited.
        suffixes = (".dist-info", ".egg-info") if folder.endswith(_SITE_FOLDERS) else ".dist-info"
        for path in Path(folder).absolute().glob("*-info"):
            if path.name.endswith(suffixes):
                found.setdefault(_normalised(path.stem.partition("-")[0]), path)
    return found


def _places(top: str) -> list[str]:
    """A module's file or a package's folders, from memory if it has been imported."""
    if module := sys.modules.get(top):
        file, folders = vars(module).get("__file__"), vars(module).get("__path__")
    elif spec := top and find_spec(top):
        file, folders = spec.origin, spec.submodule_search_locations
    else:
        return []
    if not file:
        return list(folders or ())
    # Not all its folders: TensorFlow adds those of other packages to its own.
    return [str(Path(file).parent) if folders else file]


def _python_folders() -> tuple[str, ...]:
    compiled = sysconfig.get_path("platstdlib", vars={"platbase": sys.base_exec_prefix})
    return _STANDARD_LIBRARY, compiled, str(Path(sys.base_exec_prefix, "DLLs"))


@lru_cache(maxsize=1)
def _providers(installed: tuple[Path, ...]) -> dict[str, list[str]]:
    return dict(metadata.packages_distributions())


@cache
def _metadata(path: Path) -> str:
    package = metadata.Distribution.at(path)
    if path.suffix == ".dist-info":
        return package.read_text("METADATA") or ""
    requirements = (f"Requires-Dist: {each}" for each in package.requires or ())
    return "\n".join(["", f"Version: {package.version}", *requirements])


@cache
def _version(path: Path) -> str:
    package = metadata.Distribution.at(path)
    version = found[1] if (found := _VERSION.search(_metadata(path))) else path.name
    if not (source := package.read_text("direct_url.json")):
        return version
    if json.loads(source).get("dir_info", {}).get("editable"):
        raise UnknownCodeError(f"{path.stem} can be edited under one version")
    # One installed from a folder or a repository is often installed again under the same version.
    checksums = re.findall(r"\.(?:py|so|pyd),(\S+)", package.read_text("RECORD") or "")
    return f"{version} {hashlib.sha256(str(sorted(checksums)).encode()).hexdigest()}"


@cache
def _requirements(path: Path, extra: str | None = None) -> list[str]:
    return [
        _normalised(name)
        for name, rest in _REQUIREMENT.findall(_metadata(path))
        if "extra" not in rest or (extra and extra in rest)
    ]


def _normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()
