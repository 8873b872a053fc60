"""The config's `variants` and `grid`, and the overrides that they stand for."""

import json
import math
from collections import Counter
from collections.abc import Mapping
from itertools import product
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from pitchcast.pipeline.config.base import Names, Settings
from pitchcast.pipeline.config.features import short_name
from pitchcast.pipeline.errors import SettingError

MAX_VARIANTS = 100
WHOLE_RUN_KEYS = ("variants", "grid", "workers", "cluster", "cache", "export")
"""What all the variants of a run have in common."""


class StepsSettings(Settings):
    """The way from another config to this one. The report scores each step against the last."""

    start: str
    """A file, or a shipped config's name."""
    changes: Annotated[dict[str, Names], Field(min_length=1)]
    """For each step by name, the dotted keys that go from their values there to their values here.
    All other keys are this config's throughout."""


def dotted(values: Mapping[Any, Any]) -> dict[str, Any]:
    """Nested keys as dotted ones: `{a: {b: 1}}` gives `{a.b: 1}`."""
    flat: dict[str, Any] = {}
    for name, value in values.items():
        if isinstance(value, Mapping) and value:
            flat |= {f"{name}.{key}": each for key, each in dotted(value).items()}
        else:
            flat[str(name)] = value
    return flat


def _named_by_text(given: Any) -> Any:
    # YAML reads a name such as 2019 as a number.
    return {str(name): each for name, each in given.items()} if isinstance(given, dict) else given


def _listed_by_dotted_key(given: Any) -> Any:
    if not isinstance(given, dict):
        return given
    grid = {key: values for key, values in dotted(given).items() if values is not None}
    for key, values in grid.items():
        if not isinstance(values, list | tuple) or not values:
            raise ValueError(f"{key} needs a list of values to try, such as [1, 2]")
    return grid


Variants = Annotated[dict[str, dict[str, Any]], BeforeValidator(_named_by_text)]
Grid = Annotated[dict[str, list[Any]], BeforeValidator(_listed_by_dotted_key)]


def expand(variants: Variants, grid: Grid) -> dict[str, tuple[str, dict[str, Any]]]:
    """Each named variant at each point of the grid, as (its name, the point) by a joint name."""
    count = max(len(variants), 1) * math.prod(map(len, grid.values()))
    if count > MAX_VARIANTS:
        raise SettingError(
            "grid" if grid else "variants",
            f"this makes {count:,} variants, and a run takes at most {MAX_VARIANTS}. To tune a "
            "model, use its `search`, which is scored on validation and not on the test.",
        )
    for where, keys in {"grid": grid, **{f"variants.{n}": v for n, v in variants.items()}}.items():
        for key in keys:
            if key.partition(".")[0] in WHOLE_RUN_KEYS:
                raise SettingError(where, f"`{key}` holds for the whole run. Set it at the top.")
    endings = Counter(key.rpartition(".")[2] for key in grid)
    labels = {key: end if endings[end := key.rpartition(".")[2]] == 1 else key for key in grid}
    found: dict[str, tuple[str, dict[str, Any]]] = {}
    for name, *values in product(variants or [""], *grid.values()):
        point = dict(zip(grid, values, strict=True))
        parts = [name, *(f"{labels[key]}={value_text(each)}" for key, each in point.items())]
        found[numbered(", ".join(filter(None, parts)), found)] = name, point
    return found


def numbered(name: str, taken: Mapping[str, Any]) -> str:
    """The name, followed by a number if it is taken."""
    candidates = (name if n == 1 else f"{name} ({n})" for n in range(1, len(taken) + 2))
    return next(each for each in candidates if each not in taken)


def value_text(value: Any) -> str:
    """A setting's value, much as a config would give it."""
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, default=short_name).replace('"', "")
