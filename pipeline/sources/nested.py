"""Nested objects as flat columns: in JSON, and in the cells of a table that was made from JSON."""

import ast
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.sources import limits
from pitchcast.pipeline.sources.headers import Recogniser, header_score

_DEEPEST = 12
_LONGEST_OBJECT = 5_000


def json_rows(text: str, name: str, recognises: Recogniser | None) -> list[list[str]]:
    """A header and rows, from the list of objects whose keys look most like a header."""
    limits.MARKUP_BYTES.check(len(text), name)
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not valid JSON: {error}.") from error
    lists: dict[str, list[dict]] = defaultdict(list)
    for path, record in _records(document, ("document",), {}):
        lists[path].append(record)
    if not lists:
        raise InputError(f"{name} is JSON, but holds no list with one object for each row.")
    limits.TABLES.check(len(lists), name)

    def likeness(records: list[dict]) -> tuple[int, int]:
        return header_score(list(_keys(records[0])), recognises)[0], len(records)

    columns = _flattened(max(lists.values(), key=likeness), name)
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def unnest_columns(header: list[str], columns: list[Any], name: str) -> tuple[list[str], list[Any]]:
    """With `h.id` and `h.title` for a column `h` of cells like `{'id': 1, 'title': 'A'}`."""
    names: list[str] = []
    flat: list[Any] = []
    for label, column in zip(header, columns, strict=True):
        parts = {label: column}
        if len(column) and str(column[0]).startswith("{") and _object(column[0]):
            objects = {cell: _object(cell) for cell in set(column)}
            parts = _flattened([{label: objects[cell]} for cell in column], name)
        names += parts
        flat += parts.values()
    limits.COLUMNS.check(len(names), name)
    return names, flat


def _records(node: Any, path: tuple[str, ...], names: dict) -> Iterator[tuple[str, dict]]:
    """Each object in a list, with the names of the objects around it, such as a round's."""
    if len(path) > _DEEPEST:
        return
    if isinstance(node, list):
        for item in node:
            if isinstance(item, dict):
                yield ".".join(path), names | item
            yield from _records(item, (*path, ""), names)
    elif isinstance(node, dict):
        titled = node["competition"] if isinstance(node.get("competition"), dict) else node
        if isinstance(titled.get("name"), str):
            names = names | {f"{path[-1] or path[-2]}.name": titled["name"]}
        for key, value in node.items():
            if isinstance(value, list | dict):
                yield from _records(value, (*path, key), names)


def _keys(record: dict, prefix: str = "") -> Iterator[str]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _keys(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}"


def _flattened(records: Sequence[dict], name: str) -> dict[str, list[str]]:
    try:
        width = len({key for record in records for key in _keys(record)})
        limits.COLUMNS.check(width, name)
        limits.CELLS.check(width * len(records), name)
        frame = pd.json_normalize(list(records))
    except (RecursionError, OverflowError) as error:
        raise InputError(f"{name} cannot be made into a table: {error}.") from error
    return {str(key): list(map(_text, values.tolist())) for key, values in frame.items()}


def _object(cell: str) -> dict:
    parse = json.loads if cell.startswith('{"') else ast.literal_eval
    try:
        value = parse(cell) if len(cell) <= _LONGEST_OBJECT else {}
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return {}
    return value if isinstance(value, dict) else {}


def _text(value: object) -> str:
    if isinstance(value, list):  # Two numbers are a score. Any other list is not one value.
        is_score = len(value) == 2 and all(isinstance(one, int | float | str) for one in value)
        return "-".join(map(_text, value)) if is_score else ""
    if isinstance(value, float):
        return "" if pd.isna(value) else str(value).removesuffix(".0")
    # JSON can spell half of a character, which nothing can print.
    return "" if value is None else str(value).encode(errors="replace").decode()
