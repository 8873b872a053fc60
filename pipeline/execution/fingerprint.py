"""A hash of everything that a job's result depends on: its data, and the code that would run.

Users' code is read from memory, not from its file, which may have been edited since it was
imported. Libraries are known by their versions. Any other object is known by what pickle would
store of it, but not by the pickle itself, since equal objects pickle differently.
"""

import copyreg
import dataclasses
import dis
import hashlib
import os
import sys
import types
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial, reduce
from importlib.util import find_spec
from itertools import count
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel

from pitchcast.pipeline.execution.environment import Environment, UnknownCodeError
from pitchcast.pipeline.execution.hidden_inputs import readers

_ATOMS = frozenset({str, int, float, complex, bool, type(None), type(...)})
_CODE = (type, types.FunctionType, types.ModuleType)
_HEAP_TYPE = 1 << 9
# With these, code can reach other code that it does not name.
_DYNAMIC_GLOBALS = {"eval", "exec", "globals", "__import__"}
_DYNAMIC_ATTRIBUTES = {"import_module", "spec_from_file_location", "run_path", "run_module"}
# What Python notes on a class or a module for itself: where it came from, and caches.
_BOOKKEEPING = {
    *("__module__", "__name__", "__package__", "__file__", "__path__", "__firstlineno__"),
    *("__builtins__", "__loader__", "__spec__", "__cached__", "__warningregistry__", "__doc__"),
    *("__dict__", "__weakref__", "__slotnames__", "__static_attributes__", "_abc_impl"),
    "__classdictcell__",
    *("__annotations__", "__annotations_cache__", "__annotate__", "__annotate_func__"),
}


class Fingerprinter:
    """Fingerprints one batch of jobs. What they share is read once, and must not change meanwhile.

    Attributes:
        environment: What is installed, and which of it the jobs so far have used.
        found_user_code: Whether any job so far holds code that is not an installed package's.
    """

    def __init__(self) -> None:
        self.environment = Environment()
        self.found_user_code = False
        self.finished: dict[int, tuple[Any, bytes]] = {}

    def of(self, value: object) -> str | None:
        """Equal in every process for equal data and code. None if that cannot be made sure of."""
        try:
            return hashlib.sha256(_Walk(self).digest(value)).hexdigest()
        except Exception:  # Any object's own `__reduce__` may raise anything.
            return None


class _Walk:
    """One pass over an object and all that it refers to.

    Classes, functions and modules refer to each other in dense cycles. So the first that is met
    gets a walk of its own, in which each is read once and from then on known by its number.
    """

    def __init__(self, batch: Fingerprinter, *, inside_code: bool = False) -> None:
        self.batch = batch
        self.inside_code = inside_code
        self.finished = {} if inside_code else batch.finished
        self.open: dict[int, int] = {}
        self.numbers = count()
        self.numbered: list[Any] = []
        self.cycles = 0

    def digest(self, value: Any) -> bytes:
        kind = type(value)
        if kind in _ATOMS:
            return ascii(value).encode() + b"\0"
        if kind is bytes:
            return b"\1" + hashlib.sha256(value).digest()
        identity = id(value)
        if identity in self.finished:
            return self.finished[identity][1]
        if identity in self.open:
            self.cycles += 1
            return b"\2%d\0" % self.open[identity]
        cycles, is_code = self.cycles, issubclass(kind, _CODE)
        if is_code and not self.inside_code:
            found = _Walk(self.batch, inside_code=True).digest(value)
        else:
            self.open[identity] = next(self.numbers) if self.inside_code else len(self.open)
            parts = self._code(value) if is_code else self._data(value)
            found = b"\3" + hashlib.sha256(b"".join(map(self.digest, parts))).digest()
            if is_code:
                self.numbered.append(value)
            else:
                del self.open[identity]
        if not self.inside_code and self.cycles == cycles:
            # Holding the value keeps its id from being given to another.
            self.finished[identity] = value, found
        return found

    def _data(self, value: Any) -> Iterable[Any]:
        kind = type(value)
        if kind in (list, tuple):
            is_flat = _ATOMS.issuperset(map(type, value))
            return (ascii(value).encode(),) if is_flat else (kind.__name__, *value)
        if kind in (dict, types.MappingProxyType):
            return "dict", *value, *value.values()
        if kind in (set, frozenset):
            return kind.__name__, *sorted(map(self.digest, value))
        if kind is partial:
            return "partial", value.func, value.args, value.keywords
        if kind is np.ndarray:
            content = value.tolist() if value.dtype.kind in "OTV" else value.tobytes()
            return "array", value.shape, str(value.dtype), content
        if kind is pd.DataFrame:
            columns = (_column(column) for _, column in value.items())
            return "frame", value.columns, value.index, value.attrs, *columns
        if kind is pd.Series:
            return "series", value.name, value.index, value.attrs, _column(value)
        if issubclass(kind, pd.Index):
            levels = (_column(value.get_level_values(n)) for n in range(value.nlevels))
            return "index", *value.names, *levels
        if issubclass(kind, BaseModel):
            return kind, dict(value), value.model_fields_set, value.__pydantic_private__
        if dataclasses.is_dataclass(kind):
            return kind, *self._fields(value)
        wrapped = _wrapped(value)
        return (kind, *wrapped) if wrapped else self._pickled(value)

    def _fields(self, value: Any) -> Iterator[Any]:
        """A field with `compare=False` is left out, unless it is a setting of a user's model."""
        is_users = self._library(type(value).__module__) is None
        is_model = is_users and (hasattr(value, "fit") or hasattr(value, "walk_forward"))
        fields = {field.name: field.compare or is_model for field in dataclasses.fields(value)}
        yield {
            name: getattr(value, name) for name in fields if fields[name] and hasattr(value, name)
        }
        if is_users:
            yield {k: v for k, v in getattr(value, "__dict__", {}).items() if k not in fields}

    def _pickled(self, value: Any) -> Iterable[Any]:
        reducer = copyreg.dispatch_table.get(type(value))
        reduced: Any = reducer(value) if reducer else value.__reduce_ex__(4)
        if not isinstance(reduced, str):
            return [list(part) if isinstance(part, Iterator) else part for part in reduced]
        module = getattr(value, "__module__", None) or type(value).__module__
        if (library := self._library(module)) is not None:
            return module, reduced, library
        if type(value).__module__ == "typing":
            return (reduced,)
        return (value.__wrapped__,)

    def _code(self, value: Any) -> Iterable[Any]:
        if isinstance(value, types.FunctionType):
            return self._function(value)
        if isinstance(value, type):
            return self._class(value)
        name = value.__name__
        if (library := self._library(name)) is not None:
            return "module", name, library
        return "module", _contents(value)

    def _class(self, cls: type) -> Iterable[Any]:
        library = self._library(cls.__module__)
        if library is None or (cls.__flags__ & _HEAP_TYPE and not _is_importable(cls)):
            return "class", cls.__name__, type(cls), cls.__bases__, _contents(cls)
        members = (member for base in cls.__mro__ for member in vars(base).values())
        modules = {m.__globals__.get("__name__") for m in members if type(m) is types.FunctionType}
        if any(name in sys.modules and self._library(name) is None for name in modules):
            raise UnknownCodeError(f"{cls} has been patched here, but not on the workers")
        return "class", cls.__module__, cls.__qualname__, library

    def _function(self, function: types.FunctionType) -> Iterator[Any]:
        # `__module__` would not do: a decorator's wrapper takes that of the function inside it.
        module = function.__globals__.get("__name__", "")
        library = self._library(module)
        if library is not None and module == function.__module__ and _is_importable(function):
            yield from ("function", module, function.__qualname__, library)
            return
        yield from (function.__code__, function.__defaults__, function.__kwdefaults__)
        yield from (vars(function), [_held(cell) for cell in function.__closure__ or ()])
        if library is not None:
            yield from (module, library)
            return
        self.batch.found_user_code = True
        if function.__code__ in readers:
            raise UnknownCodeError(f"{function} reads data that the key does not hold")
        names, imports, variables = _references(function.__code__)
        yield {name: function.__globals__[name] for name in names if name in function.__globals__}
        yield [self._imported_later(name) for name in imports]
        yield [os.environ.get(name) for name in variables]

    def _imported_later(self, module: str) -> str | None:
        """The versions behind an import inside a function, or None if it would fail."""
        library, top = self._library(module), module.partition(".")[0]
        if library is None and (not top or top in sys.modules or find_spec(top)):
            raise UnknownCodeError(f"{module} would be read from its file as it is by then")
        return library

    def _library(self, module: str) -> str | None:
        return self.batch.environment.library_of(module)


def _column(values: pd.Series | pd.Index) -> tuple[Any, ...]:
    dtype = values.dtype
    if isinstance(dtype, np.dtype):
        return (values.to_numpy(),)
    hashes = pd.util.hash_pandas_object(values, index=False).to_numpy()
    if isinstance(dtype, pd.CategoricalDtype):
        return dtype.categories, dtype.ordered, hashes
    return str(dtype), hashes, np.asarray(values.isna())


def _wrapped(value: Any) -> tuple[Any, ...]:
    """The parts of those pieces of code that pickle cannot store, or stores only by name."""
    match value:
        case types.CodeType():
            arguments = value.co_argcount, value.co_posonlyargcount, value.co_kwonlyargcount
            names = value.co_names, value.co_varnames, value.co_freevars, value.co_cellvars
            body = value.co_code, value.co_consts, value.co_exceptiontable, value.co_flags
            return value.co_name, arguments, names, body
        case types.MethodType():
            return value.__func__, value.__self__
        case staticmethod() | classmethod():
            return (value.__func__,)
        case property():
            return value.fget, value.fset, value.fdel
        case types.MemberDescriptorType() | types.GetSetDescriptorType():
            return (value.__name__,)
    return ()


@lru_cache(maxsize=4096)
def _references(code: types.CodeType) -> tuple[list[str], list[str], list[str]]:
    """The globals, imports and environment variables that code uses, with the code inside it."""
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    names = [step.argval for step in steps if step.opname.endswith(("GLOBAL", "GLOBALS", "_NAME"))]
    attributes = set(code.co_names)
    if (
        _DYNAMIC_GLOBALS.intersection(names)
        or _DYNAMIC_ATTRIBUTES & attributes
        or {"sys", "modules"} <= attributes
    ):
        raise UnknownCodeError(f"{code.co_name} chooses code as it runs")
    # Two steps before an import, Python loads the number of dots that it starts with.
    imports = [
        "." * steps[at - 2].argval + step.argval
        for at, step in enumerate(steps)
        if step.opname == "IMPORT_NAME"
    ]
    texts = [each for each in code.co_consts if isinstance(each, str) and each.isidentifier()]
    variables = texts if {"environ", "getenv"} & attributes else []
    for inner in code.co_consts:
        if isinstance(inner, types.CodeType):
            for own, more in zip((names, imports, variables), _references(inner), strict=True):
                own.extend(more)
    return names, imports, variables


def _contents(owner: Any) -> dict[str, Any]:
    return {name: vars(owner)[name] for name in sorted(vars(owner).keys() - _BOOKKEEPING)}


def _held(cell: types.CellType) -> tuple[Any, ...]:
    try:
        return (cell.cell_contents,)
    except ValueError:
        return ()


def _is_importable(value: Any) -> bool:
    try:
        return (
            reduce(getattr, value.__qualname__.split("."), sys.modules[value.__module__]) is value
        )
    except (AttributeError, KeyError):
        return False
