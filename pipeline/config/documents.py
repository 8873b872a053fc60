"""YAML text as plain data, within limits."""

import re
from collections.abc import Hashable
from typing import Any

import yaml

from pitchcast.pipeline.errors import InputError

MAX_BYTES = 256_000
MAX_DEPTH = 20
MAX_VALUES = 100_000


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                problem = f"the key '{key.value}' appears twice; keep one"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


# YAML 1.1 reads 1e-3 as text.
_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?\d+(\.\d*)?[eE][-+]?\d+$"), list("-+0123456789")
)


def parse_yaml(text: str | bytes, where: str) -> Any:
    """Load safely: no tag can build an object or run code."""
    if len(text) > MAX_BYTES:
        raise InputError(f"{where}: a config may have at most {MAX_BYTES:,} bytes. Is this one?")
    try:
        _check_shape(text, where)
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(
            f"{where}{line}: not valid YAML: {error.problem}. "
            "Check the indentation (spaces, not tabs), brackets and quotes."
        ) from error
    except yaml.YAMLError as error:
        raise InputError(f"{where}: not readable as text. Save it as UTF-8.") from error
    except (ValueError, LookupError, AttributeError) as error:
        raise InputError(f"{where}: a value cannot be read ({error}). Put it in quotes.") from error


def _check_shape(text: str | bytes, where: str) -> None:
    """Measure what the aliases expand to, without expanding them."""
    values = 0
    opened: list[tuple[str | None, int]] = []
    anchored: dict[str | None, int] = {}
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.AliasEvent):
            is_circular = any(anchor == event.anchor for anchor, _ in opened)
            values += MAX_VALUES if is_circular else anchored.get(event.anchor, 1)
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            anchored[anchor] = values - before
        values += 1
        if len(opened) > MAX_DEPTH:
            raise InputError(f"{where}: nested more than {MAX_DEPTH} levels deep. Flatten it.")
        if values > MAX_VALUES:
            raise InputError(
                f"{where}: more than {MAX_VALUES:,} values once its aliases are expanded. "
                "Use fewer aliases, and {from, to, step} for long searches."
            )
