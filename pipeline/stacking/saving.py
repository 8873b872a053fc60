"""A saved stack: a zip archive of `stack.json` and `matches.parquet`.

It holds settings and matches, and no fitted model, so any later release can fit it again.
"""

import base64
import inspect
import io
import json
import pickle
import zipfile
from collections.abc import Mapping
from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.execution import pickling
from pitchcast.pipeline.execution.storage import write_whole
from pitchcast.pipeline.execution.user_code import load_object, origin_of
from pitchcast.pipeline.stacking import format1

FORMAT_VERSION = 2
_MOST_BYTES = 2_000_000_000
# Constructors of estimators in these packages only record settings, so they are safe to call.
_TRUSTED = ("pitchcast.models.", "pitchcast.pipeline.Stack", "sklearn.")


def write_stack(path: Path, settings: Mapping[str, Any], matches: pd.DataFrame) -> None:
    record = {
        "format": FORMAT_VERSION,
        "versions": {name: version(name) for name in ("pitchcast", "scikit-learn")},
        "settings": _encoded(settings),
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("stack.json", json.dumps(record, indent=1, ensure_ascii=False))
        archive.writestr("matches.parquet", matches.to_parquet(index=False))
    write_whole(path, content.getvalue())


def read_stack(path: Path, *, allow_code: bool) -> tuple[dict[str, Any], pd.DataFrame]:
    """The arguments of the `Stack`, and its match table."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read the stack {path}: {error.strerror}.") from error
    if not content.startswith((b"PK", format1.HEADER)):
        raise InputError(f"{path} is not a file that Stack.save wrote.")
    try:
        if content.startswith(format1.HEADER):
            _check_allowed(path, "a pickle from pitchcast 0.1", allow_code)
            return format1.migrate(content)
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > _MOST_BYTES:
                raise InputError(f"{path} unpacks to more than {_MOST_BYTES:,} bytes.")
            record = json.loads(archive.read("stack.json"))
            if record["format"] > FORMAT_VERSION:
                raise InputError(f"{path} was saved by a later pitchcast. Upgrade to open it.")
            matches = pd.read_parquet(io.BytesIO(archive.read("matches.parquet")))
        return _Decoder(path, allow_code).decoded(record["settings"]), matches
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"{path} is damaged ({type(error).__name__}: {error}). Use a copy of it, or fit and "
            "save the stack again."
        ) from error


def _encoded(value: Any) -> Any:
    """JSON for a setting. Whatever is not plain data becomes an object with a `$` key."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or type(value) in {bool, int, float, str}:
        return value
    if type(value) is list:
        return [_encoded(each) for each in value]
    if type(value) is tuple:
        return {"$": "tuple", "items": _encoded(list(value))}
    if type(value) is np.ndarray and value.dtype.kind in "biuf":
        return {"$": "array", "items": value.tolist()}
    if type(value) is date:
        return {"$": "date", "text": value.isoformat()}
    if type(value) is dict:
        if all(type(key) is str and key != "$" for key in value):
            return {key: _encoded(each) for key, each in value.items()}
        return {"$": "mapping", "items": [_encoded([*pair]) for pair in value.items()]}
    origin = origin_of(type(value)) or ""
    if origin and ".py:" not in origin and _is_only_settings(value, origin):
        return {"$": "estimator", "class": origin, "params": _encoded(_settings_of(value))}
    try:
        pickled = base64.b64encode(pickling.dumps(value)).decode()
    except (TypeError, pickle.PicklingError) as error:
        raise InputError(f"The stack cannot be saved, because of {value!r}: {error}.") from error
    # Pickled code is tied to a version of Python, so its file is named to fall back on.
    by_file = {"origin": origin_of(value)}
    if hasattr(value, "get_params") and origin:
        by_file = {"origin": origin, "params": _encoded(value.get_params(deep=False))}
    return {"$": "pickle", "base64": pickled, **by_file}


def _is_only_settings(value: Any, origin: str) -> bool:
    """Whether loading can make it again from its class and its settings."""
    if not hasattr(value, "get_params"):
        return False
    if origin.startswith(_TRUSTED) and not isinstance(value, BaseEstimator):
        return False  # Such as a Gaussian process's kernel.
    if origin.startswith("pitchcast."):
        return True
    # Earlier training and `set_output` leave attributes that a new one lacks.
    return vars(type(value)(**_settings_of(value))).keys() >= vars(value).keys()


def _settings_of(estimator: Any) -> dict[str, Any]:
    """Its settings. For another library's, omit the defaults, which a later version may drop."""
    settings, make = estimator.get_params(deep=False), type(estimator).__init__
    if make.__module__.startswith("pitchcast."):
        return settings
    defaults = {name: each.default for name, each in inspect.signature(make).parameters.items()}
    return {k: v for k, v in settings.items() if k not in defaults or repr(v) != repr(defaults[k])}


class _Decoder:
    def __init__(self, path: Path, allow_code: bool) -> None:
        self._path, self._allow_code = path, allow_code

    def decoded(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self.decoded(each) for each in value]
        if not isinstance(value, dict):
            return value
        match value.get("$"):
            case None:
                return {key: self.decoded(each) for key, each in value.items()}
            case "tuple":
                return tuple(self.decoded(value["items"]))
            case "array":
                return np.array(value["items"])
            case "date":
                return date.fromisoformat(value["text"])
            case "mapping":
                return dict(self.decoded(value["items"]))
            case "estimator":
                return self._estimator(value["class"], self.decoded(value["params"]))
        _check_allowed(self._path, "a model or function of your own", self._allow_code)
        try:
            return pickling.loads(base64.b64decode(value["base64"]))
        except Exception:
            if not value["origin"]:
                raise
            found = load_object(value["origin"])
            return found(**self.decoded(value["params"])) if "params" in value else found

    def _estimator(self, name: str, params: dict[str, Any]) -> Any:
        is_trusted = name.startswith(_TRUSTED) and ":" not in name
        if not is_trusted:
            _check_allowed(self._path, name, self._allow_code)
        make = load_object(name)
        if is_trusted and not (isinstance(make, type) and issubclass(make, BaseEstimator)):
            raise ValueError(f"{name} is not an estimator")
        return make(**params)


def _check_allowed(path: Path, what: str, allow_code: bool) -> None:
    if not allow_code:
        raise InputError(f"{path} holds {what}, and loading it would run code. It was not loaded.")
