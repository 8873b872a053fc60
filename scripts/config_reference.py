"""Print docs/config-reference.md from the schema.

python scripts/config_reference.py > docs/config-reference.md
"""

import json
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from pitchcast.pipeline.config.loading import sections_in
from pitchcast.pipeline.config.schema import Config

_INTRODUCTION = """# Config reference

Generated from the schema by `python scripts/config_reference.py`. [Configs](configs.md) explains
`extends`, `--set` and the stages. These are the defaults of an empty config."""
_WORDS = {"string": "text", "boolean": "true or false", "object": "mapping", "array": "list"}


def kind(schema: dict[str, Any]) -> str:
    if options := schema.get("anyOf"):
        return " or ".join(
            dict.fromkeys(kind(each) for each in options if each.get("type") != "null")
        )
    if "enum" in schema:
        return ", ".join(f"`{value}`" for value in schema["enum"])
    if "items" in schema:
        return f"list of {kind(schema['items'])}"
    name = schema.get("type", "object")
    return "path" if schema.get("format") == "path" else _WORDS.get(name, name)


def describe(section: type[BaseModel], key: str, seen: dict[type, str]) -> Iterator[str]:
    yield f"\n## {f'`{key}`' if key else 'Top level'}\n"
    if section in seen:
        yield f"As `{seen[section]}`."
        return
    seen[section] = key
    if key:
        yield f"{' '.join((section.__doc__ or '').split())}\n"
    yield "| Key | Type | Default | Meaning |\n|---|---|---|---|"
    schemas = section.model_json_schema()["properties"]
    inner = []
    for name, field in section.model_fields.items():
        schema = schemas[field.alias or name]
        path = f"{key}.{name}".lstrip(".")
        entry = "" if "$ref" in schema else ".NAME" if "additionalProperties" in schema else "[]"
        inner += [(each, path + entry) for each in sections_in(field.annotation)]
        if "$ref" not in schema:
            default = f"`{json.dumps(schema['default'])}`" if "default" in schema else "required"
            meaning = " ".join((field.description or "").split())
            yield f"| `{field.alias or name}` | {kind(schema)} | {default} | {meaning} |"
    for each, path in inner:
        yield from describe(each, path, seen)


if __name__ == "__main__":
    print(_INTRODUCTION, *describe(Config, "", {}), sep="\n")
