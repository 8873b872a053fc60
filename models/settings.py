"""Checking an estimator's settings against the annotations of its constructor."""

from collections.abc import Callable, Mapping
from functools import cache
from inspect import Parameter, signature
from typing import Any, get_type_hints

import numpy as np
from pydantic import ConfigDict, TypeAdapter, ValidationError


class SettingValueError(ValueError):
    """A model was given a value that one of its settings cannot take.

    `setting` is the constructor's argument, and `problem` completes a sentence that starts with
    it, as in "should be greater than 0, not -1".
    """

    def __init__(self, model: str, setting: str, problem: str) -> None:
        super().__init__(model, setting, problem)
        self.model, self.setting, self.problem = model, setting, problem

    def __str__(self) -> str:
        return f"{self.model}: {self.setting} {self.problem}"


def check_settings(estimator: object) -> None:
    """Raise `SettingValueError` for the first setting that does not fit its annotation.

    Numpy's numbers count as Python's, and a list as a tuple. Text never counts as a number.
    """
    for name, adapter in _adapters(type(estimator).__init__).items():
        if not hasattr(estimator, name):
            continue
        value = getattr(estimator, name)
        problem = _problem(adapter, _plain(value, tuple))
        if problem and _problem(adapter, _plain(value, list)):
            raise SettingValueError(type(estimator).__name__, name, f"{problem}, not {value!r}")


@cache
def _adapters(constructor: Callable[..., None]) -> dict[str, TypeAdapter]:
    hints = get_type_hints(constructor, include_extras=True)
    config = ConfigDict(allow_inf_nan=False, arbitrary_types_allowed=True)
    return {
        # Inside a tuple, since pydantic takes no config for a bare dataclass.
        name: TypeAdapter(tuple[hints[name]], config=config)  # type: ignore[valid-type]
        for name, parameter in signature(constructor).parameters.items()
        if name in hints and parameter.kind not in (Parameter.VAR_KEYWORD, Parameter.VAR_POSITIONAL)
    }


def _problem(adapter: TypeAdapter, value: object) -> str | None:
    try:
        adapter.validate_python((value,), strict=True)
    except ValidationError as error:
        first = error.errors()[0]
        if first["type"] == "sequence_str":
            return "should be a list"
        _, should, rest = first["msg"].partition("should ")
        return should + rest if should else f"is not valid ({first['msg']})"
    return None


def _plain(value: Any, sequence: type) -> Any:
    """`value` in Python's own types, with every list, tuple or array as a `sequence`."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if type(value) in (list, tuple):
        return sequence(_plain(item, sequence) for item in value)
    if isinstance(value, Mapping):
        return {key: _plain(item, sequence) for key, item in value.items()}
    return value
