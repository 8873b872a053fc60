"""Pickles that can hold users' own classes and functions."""

import io
import pickle
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from types import FunctionType, ModuleType
from typing import Any
from weakref import WeakSet

import cloudpickle

from pitchcast.pipeline.execution.environment import Environment, UnknownCodeError
from pitchcast.pipeline.execution.user_files import MEMOIZED

_copied_classes: WeakSet[type] = WeakSet()


def dumps(value: object) -> bytes:
    """As `cloudpickle.dumps`, for `loads` to read."""
    return _Pickler().pickled(value)


def loads(data: bytes) -> Any:
    """As `pickle.loads`, but it leaves the classes of this process as they are.

    When a class from a notebook comes back in a pickle, cloudpickle replaces its methods with the
    pickled copies. Those hold copies of the notebook's globals, and would miss any later change.
    """
    before = {cls: dict(vars(cls)) for cls in _copied_classes}
    try:
        return pickle.loads(data)
    finally:
        for cls, members in before.items():
            for name, member in members.items():
                if vars(cls).get(name) is not member:
                    type.__setattr__(cls, name, member)


class JobPickler:
    """Pickles jobs with all the user's code that they use, as it is in memory.

    A worker that imported that code would get the file as it is now, or have no such file.
    """

    def __init__(self) -> None:
        self._environment = Environment()
        self._is_users: dict[str, bool] = {}

    def dumps(self, job: object) -> bytes:
        with ExitStack() as registered:

            def send_by_value(name: str) -> None:
                module = sys.modules.get(name)
                is_new = module and name not in cloudpickle.list_registry_pickle_by_value()
                if is_new and self._belongs_to_user(name.partition(".")[0]):
                    cloudpickle.register_pickle_by_value(module)
                    registered.callback(cloudpickle.unregister_pickle_by_value, module)

            return _Pickler(send_by_value).pickled(job)

    def _belongs_to_user(self, top: str) -> bool:
        if top not in self._is_users:
            self._is_users[top] = False
            with suppress(UnknownCodeError):
                self._is_users[top] = self._environment.packages_of(top) is None
        return self._is_users[top]


class _Pickler(cloudpickle.Pickler):
    def __init__(self, on_module: Callable[[str], None] = lambda name: None) -> None:
        self._file = io.BytesIO()
        self._on_module = on_module
        super().__init__(self._file)

    def pickled(self, value: object) -> bytes:
        self.dump(value)
        return self._file.getvalue()

    def reducer_override(self, obj: Any) -> Any:
        kind = type(obj)
        if issubclass(kind, ModuleType):
            self._on_module(obj.__name__)
        elif issubclass(kind, type | FunctionType | MEMOIZED):
            self._on_module(obj.__module__)
        reduced = super().reducer_override(obj)
        if issubclass(kind, type) and reduced is not NotImplemented:
            _copied_classes.add(obj)
        return reduced
