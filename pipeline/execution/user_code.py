"""Finding a class or function by the name that a config gives it."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import reduce
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from pitchcast.pipeline.errors import InputError, suggestion
from pitchcast.pipeline.execution.device import quiet_tensorflow
from pitchcast.pipeline.execution.user_files import UserModule, run_file

_FORMS = "Write package.module.Name or my_file.py:Name."


def load_object(name: str) -> Any:
    """The object that `path/to/file.py:name` or `package.module.Name` stands for.

    A file may import the modules beside it. It runs once, and again after it or one of those
    modules is edited. What it defines is pickled by value, so workers need no copy of it.

    Raises:
        InputError: The file, module or name does not exist, or the code fails as it is imported.
    """
    if ".py:" in name:
        owner, _, attribute = name.rpartition(":")
        module = _from_file(Path(owner))
    else:
        owner, _, attribute = name.rpartition(".")
        if not owner or not all(part.isidentifier() for part in name.split(".")):
            raise InputError(f"'{name}' does not name a class or function. {_FORMS}")
        with _importing(owner):
            module = import_module(owner)
    try:
        with quiet_tensorflow():  # A package may import its parts on first use.
            return reduce(getattr, attribute.split("."), module)
    except AttributeError as error:
        names = [each for each in dir(module) if not each.startswith("_")]
        advice = suggestion(attribute, names) if names else "It is empty."
        raise InputError(f"{owner} defines no '{attribute}'. {advice}") from error


def origin_of(obj: Any) -> str | None:
    """The name from which `load_object` would get this class or function in a new process.

    None if there is none, as for a lambda, a local class, or anything defined in a notebook.
    """
    module = sys.modules.get(getattr(obj, "__module__", None) or "")
    name = getattr(obj, "__qualname__", "")
    if module is None or module is sys.modules.get("__main__"):
        return None
    if getattr(module, name, None) is not obj:
        return None
    if isinstance(module, UserModule):
        in_a_package = bool(module.__package__)
        return None if in_a_package else f"{module.__file__}:{name}"
    # Private modules move between releases, so prefer the shortest path that exports the name.
    parts = module.__name__.split(".")
    packages = (".".join(parts[: depth + 1]) for depth in range(len(parts)))
    home = next(each for each in packages if getattr(sys.modules.get(each), name, None) is obj)
    return f"{home}.{name}"


def _from_file(path: Path) -> ModuleType:
    try:
        path.open("rb").close()
    except OSError as error:
        raise InputError(
            f"cannot read {path}: {error.strerror}. "
            "A relative path starts at the folder of the config that names it."
        ) from error
    with _importing(str(path), folder=path.resolve().parent):
        return run_file(path.resolve())


@contextmanager
def _importing(what: str, folder: Path | None = None) -> Iterator[None]:
    """Turn whatever goes wrong in the user's code into a message with its line."""
    try:
        with quiet_tensorflow():
            yield
    except (Exception, SystemExit) as error:
        missing = isinstance(error, ModuleNotFoundError)
        if missing and not folder and f"{what}.".startswith(f"{getattr(error, 'name', '')}."):
            raise InputError(f"cannot import '{what}': {error}. Is it installed?") from error
        reason = error.msg if isinstance(error, SyntaxError) else error
        raise InputError(
            f"{what} failed{_place(error, what, folder)}: {type(error).__name__}: {reason}"
            + (". Is it installed?" if missing else "")
        ) from error


def _place(error: BaseException, what: str, folder: Path | None) -> str:
    """The last line of the user's own that ran, and its file if that is not the one named."""
    lines = [
        (Path(frame.filename), frame.lineno)
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.name == "<module>" or Path(frame.filename).parent == folder
    ]
    if isinstance(error, SyntaxError) and error.filename:
        lines.append((Path(error.filename), error.lineno))
    if folder:
        lines = [
            (file, line)
            for file, line in lines
            if file.is_relative_to(folder) and "site-packages" not in file.relative_to(folder).parts
        ]
    if not lines:
        return ""
    file, line = lines[-1]
    return f" at line {line}" + ("" if file == Path(what).resolve() else f" of {file}")
