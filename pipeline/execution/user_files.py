"""Running a user's Python file, and the helper modules beside it.

Putting the folder on `sys.path` would not do. Two folders could not each have a `helpers.py`, an
edited helper would not run again, and an import inside a function would fail on a worker that has
no copy of the folder. So each import of a helper is compiled to a look-up in a global of the
importing module, `__helpers__`, which is pickled and fingerprinted like any other global.
"""

import ast
import copyreg
import hashlib
import sys
from collections.abc import Callable
from functools import cached_property, lru_cache
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

PREFIX = "pitchcast_user_"


class UserModule(ModuleType):
    """A module run from a user's file. Saved stacks refer to this class by name."""

    def __reduce__(self) -> tuple[Any, ...]:
        # Made empty and filled afterwards, so that modules which import each other can be pickled.
        contents = {name: value for name, value in vars(self).items() if name != "__builtins__"}
        return UserModule, (self.__name__,), contents


class _Folder:
    """The modules that have been run from one folder, and the text that each had then."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.modules: dict[Path, UserModule] = {}
        self.sources: dict[Path, bytes] = {}

    def is_edited(self) -> bool:
        return any(_read(file) != source for file, source in self.sources.items())

    def file_of(self, name: str) -> Path | None:
        """Where a helper's code is. A package's `__init__.py` need not exist."""
        path = self.path.joinpath(*name.split("."))
        for file in (path / "__init__.py", path.with_suffix(".py")):
            if file.is_file():
                return file
        if not path.is_dir():
            return None
        # As in Python, a plain folder does not hide an installed package of the same name.
        installed = "." not in name and (spec := find_spec(name)) and spec.origin
        return None if installed else path / "__init__.py"

    def helper(self, name: str) -> UserModule:
        package, _, last = name.rpartition(".")
        parent = self.helper(package) if package else None
        if (file := self.file_of(name)) is None:
            raise ModuleNotFoundError(f"No module named '{name}'", name=name)
        is_new = file not in self.modules
        module = self.run(file)
        if parent and is_new:
            setattr(parent, last, module)
        return module

    def run(self, file: Path) -> UserModule:
        if file in self.modules:
            return self.modules[file]
        source = self.sources[file] = _read(file)
        module = UserModule(PREFIX + hashlib.sha256(bytes(file)).hexdigest()[:16])
        module.__file__ = str(file)
        module.__package__ = ".".join(file.parent.relative_to(self.path).parts)
        helpers = vars(module)["__helpers__"] = _Helpers(self.helper)
        imports = _HelperImports(self, file, module.__package__)
        code = compile(imports.visit(ast.parse(source, file)), file, "exec", dont_inherit=True)
        self.modules[file] = sys.modules[module.__name__] = module
        cloudpickle.register_pickle_by_value(module)
        exec(code, vars(module))
        for name in imports.in_functions:
            helpers[name] = self.helper(name)
        return module


class _Helpers(dict[str, ModuleType]):
    """The helpers that one module imports. Each runs when it is first asked for."""

    def __init__(self, load: Callable[[str], ModuleType]) -> None:
        self._load = load

    def __missing__(self, name: str) -> ModuleType:
        return self.setdefault(name, self._load(name))

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (), None, None, iter(self.items())


class _HelperImports(ast.NodeTransformer):
    """Compiles `from helper import f` as `f = __helpers__["helper"].f`, and so on."""

    def __init__(self, folder: _Folder, file: Path, package: str) -> None:
        self.folder, self.file, self.package = folder, file, package
        self.in_functions: list[str] = []
        self._depth = 0

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        self._depth += 1
        self.generic_visit(node)
        self._depth -= 1
        return node

    def visit_Import(self, node: ast.Import) -> list[ast.stmt]:
        lines = []
        for alias in node.names:
            top = alias.name.partition(".")[0]
            if not self._is_helper(top):
                lines.append(f"import {ast.unparse(alias)}")
            elif alias.asname:
                lines.append(f"{alias.asname} = {self._look_up(alias.name)}")
            else:
                lines += [self._look_up(alias.name), f"{top} = {self._look_up(top)}"]
        return _statements(lines, node)

    def visit_ImportFrom(self, node: ast.ImportFrom) -> list[ast.stmt]:
        parts = node.module.split(".") if node.module else []
        if node.level:
            package = self.package.split(".") if self.package else []
            if node.level > len(package) + 1:
                return [node]
            parts = package[: len(package) + 1 - node.level] + parts
        elif not self._is_helper(parts[0]):
            return [node]
        lines = []
        for alias in node.names:
            target, submodule = alias.asname or alias.name, ".".join([*parts, alias.name])
            if not parts:
                lines.append(f"{target} = {self._look_up(submodule)}")
                continue
            module = self._look_up(".".join(parts))
            if alias.name == "*":
                public = f"[name for name in vars({module}) if name[0] != '_']"
                names = f"getattr({module}, '__all__', {public})"
                lines.append(f"globals().update((n, getattr({module}, n)) for n in {names})")
                continue
            value = f"{module}.{alias.name}"
            if self.folder.file_of(submodule):
                value += f" if hasattr({module}, {alias.name!r}) else {self._look_up(submodule)}"
            lines.append(f"{target} = {value}")
        return _statements(lines, node)

    def _is_helper(self, name: str) -> bool:
        # A file called catboost.py that imports catboost means the library.
        return self.folder.file_of(name) not in (None, None if self.package else self.file)

    def _look_up(self, name: str) -> str:
        if self._depth:
            self.in_functions.append(name)
        return f"__helpers__[{name!r}]"


_folders: dict[Path, _Folder] = {}


def run_file(file: Path) -> UserModule:
    """The module in a file, run afresh if any that was run from its folder has been edited."""
    folder = _folders.pop(file.parent, None)
    if folder is None or folder.is_edited():
        folder = _Folder(file.parent)
    module = folder.run(file)
    # Put back only now, so that a module which failed halfway is forgotten.
    _folders[file.parent] = folder
    return module


def _statements(lines: list[str], replaced: ast.stmt) -> list[ast.stmt]:
    tree = ast.parse("\n".join(lines))
    for node in ast.walk(tree):
        ast.copy_location(node, replaced)
    return tree.body


def _read(file: Path) -> bytes:
    return file.read_bytes() if file.is_file() else b""


def memoized(function: Callable[..., Any], parameters: dict[str, Any]) -> Callable[..., Any]:
    """Rebuilds a pickled `functools.cache`. Saved stacks refer to this function by name."""
    return lru_cache(**parameters)(function)


def _reduce_memoized(wrapper: Any) -> Any:
    """Pickle stores a `functools.cache` by name, even where its module goes by value."""
    module = wrapper.__module__ or ""
    by_value = {"__main__", *cloudpickle.list_registry_pickle_by_value()}
    if module in by_value or module not in sys.modules or "<locals>" in wrapper.__qualname__:
        return memoized, (wrapper.__wrapped__, wrapper.cache_parameters())
    return wrapper.__qualname__


def _reduce_cached_property(descriptor: cached_property[Any]) -> Any:
    """On Python 3.11 it holds a lock, which would keep its whole class from being pickled."""
    return cached_property, (descriptor.func,), {"attrname": descriptor.attrname}


MEMOIZED: Any = type(lru_cache(_read))
copyreg.pickle(MEMOIZED, _reduce_memoized)
copyreg.pickle(cached_property, _reduce_cached_property)
