"""The short name under which the ledger keeps one config's forecasts together.

Unlike a cache key, it stays the same across upgrades and machines.
"""

import hashlib
import inspect
import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from pitchcast.pipeline.config.schema import Config

# Everything else counts, so that a new section of the config is covered from the start.
_NO_EFFECT_ON_FORECASTS = {
    *("title", "league", "stages", "seeds", "device", "workers", "cluster", "cache", "variants"),
    *("players", "team_news"),
    *("grid", "export", "matches", "select", "baselines", "evaluate", "season", "tournament"),
    *("goals", "strengths", "tracking", "mass", "regression"),
}


def config_hash(config: Config) -> str:
    """A hash of the settings that shape a forecast, and of the users' files of code they name."""
    ignored = dict.fromkeys(_NO_EFFECT_ON_FORECASTS, True) | {"forecast": {"days"}}
    # Without the defaults, so that a setting that a later release adds changes nothing.
    settings = config.model_dump(exclude=ignored, exclude_defaults=True)
    shaping = {name: value for name, value in settings.items() if value != {}}
    if config.news_level != "none":
        shaping["team_news"] = config.news_level
    return hashlib.sha256(json.dumps(_plain(shaping), sort_keys=True).encode()).hexdigest()[:12]


def _plain(value: object) -> object:
    """A setting as JSON data, free of memory addresses and of the folders that code is in."""
    if isinstance(value, str) and ".py:" in value:
        file, _, name = value.rpartition(":")
        with suppress(OSError):
            return [name, Path(file).read_text(encoding="utf-8", errors="replace")]
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist())
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if inspect.isclass(value) or inspect.isroutine(value):
        return _code_name(value)
    if hasattr(value, "get_params"):
        return [_code_name(type(value)), _plain(value.get_params(deep=False))]
    return re.sub(r" at 0x\w+", "", repr([value, getattr(value, "__dict__", None)]))


def _code_name(code: Callable[..., object]) -> list[str]:
    """Its name and, if it was defined in the user's script or notebook, its text."""
    if code.__module__ == "__main__" or "<" in code.__qualname__:
        with suppress(OSError, TypeError):
            return [code.__qualname__, inspect.getsource(code)]
    return [code.__qualname__]
