"""From a file and overrides to a checked `Config`."""

import reprlib
import typing
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from pitchcast.pipeline.config.base import Settings
from pitchcast.pipeline.config.documents import parse_yaml
from pitchcast.pipeline.config.layers import Key, Layers, Origin, find_config, plain
from pitchcast.pipeline.config.schema import Config
from pitchcast.pipeline.config.sources import listed_files
from pitchcast.pipeline.errors import InputError, SettingError, suggestion

ConfigSource = str | PathLike | Mapping[str, Any]
Section = TypeVar("Section", bound=BaseModel)
Overrides = Mapping[str, Any] | Sequence[str]
Paths = str | PathLike | Iterable[str | PathLike]


@dataclass(frozen=True)
class LoadedConfig:
    name: str
    config: Config
    layers: Layers

    def located(self, error: SettingError) -> InputError:
        return InputError(f"{self.layers.locate(tuple(error.key.split('.')))}: {error.problem}")

    def variant(self, name: str, point: Mapping[str, Any]) -> "LoadedConfig":
        """This config with a variant's overrides, if it has that name, then a grid point's."""
        values = {k: v for k, v in self.layers.values.items() if k not in {"variants", "grid"}}
        layers = Layers(plain(values), dict(self.layers.origins))
        overrides = self.config.variants.get(name, {})
        for at, changes in ((("variants", name), overrides), (("grid",), point)):
            for key, value in changes.items():
                origin = self.layers.origin((*at, key))
                layers.add_override(key, value, f"{origin.label}: {'.'.join(at)}", origin.folder)
        config = _validated(Config, layers.values, layers.locate)
        return LoadedConfig(self.name, _with_full_paths(config, (), layers), layers)

    def reverted(self, other: str, keys: Sequence[str]) -> Config:
        """This config with the values that the config `other` has for these dotted keys."""
        theirs, origin = Layers(), self.layers.origin(("steps",))
        theirs.add_file(find_config(other, extended_by=origin.folder / "steps"))
        layers = Layers(plain(self.layers.values), dict(self.layers.origins))
        for key in keys:
            values = [each.get(key) for each in (self.layers, theirs)]
            if values == [None, None]:
                raise SettingError("steps.changes", f"neither config sets '{key}'. Take it out.")
            if values[0] is not None:
                layers.add_override(key, None, origin.label)
            if values[1] is not None:
                source = theirs.origin(tuple(key.split(".")))
                layers.add_override(key, values[1], source.label, source.folder)
        return _with_full_paths(_validated(Config, layers.values, layers.locate), (), layers)


def load_config(
    name: ConfigSource, *, overrides: Overrides = (), matches: Paths = (), offline: bool = False
) -> LoadedConfig:
    """Read a config file, a shipped one by name or a dict, and apply the command line's options."""
    layers = Layers()
    if isinstance(name, Mapping):
        layers.add_document(dict(name), Origin("config", Path()))
        stem = "custom"
    else:
        layers.add_file(path := find_config(str(name)))
        stem = path.stem
    for key, value in _pairs(overrides):
        layers.add_override(key, value, "--set")
    if files := listed_files(matches):
        layers.add_override("matches.files", files, "--matches")
    if offline:
        layers.add_override("matches.offline", True, "--offline")
    config = _validated(Config, layers.values, layers.locate)
    return LoadedConfig(stem, _with_full_paths(config, (), layers), layers)


def checked_section(section: type[Section], values: Mapping[str, Any], name: str) -> Section:
    """One section of the config, from the argument `name` of a Python call."""
    return _validated(section, plain(values), lambda key: ".".join(map(str, [name, *key])))


def _validated(section: type[Section], values: Any, locate: Callable[[Key], str]) -> Section:
    try:
        return section.model_validate(values)
    except ValidationError as error:
        # Each branch of a union complains about the same key; the first is enough.
        problems = dict(_explain(detail, values, section) for detail in reversed(error.errors()))
        lines = [f"{locate(key)}: {text}" for key, text in reversed(problems.items())]
        raise InputError("\n".join(lines[:20])) from None


def _pairs(overrides: Overrides) -> Iterable[tuple[str, Any]]:
    if isinstance(overrides, Mapping):
        yield from overrides.items()
        return
    for override in [overrides] if isinstance(overrides, str) else overrides:
        key, equals, text = override.partition("=")
        if not equals:
            raise InputError(f"--set {override}: expected KEY=VALUE, such as seeds=3.")
        # In YAML the rest would be a comment, but here it is a colour.
        yield key.strip(), text if text.startswith("#") else parse_yaml(text, f"--set {key}")


def _explain(detail: ErrorDetails, values: Any, top: type[BaseModel]) -> tuple[Key, str]:
    key: Key = ()
    for part in detail["loc"]:
        # Pydantic's locations also name the branches of unions, which users never wrote.
        in_list = isinstance(values, list) and isinstance(part, int)
        if in_list or (isinstance(values, dict) and part in values):
            key, values = (*key, part), values[part]
    found = reprlib.repr(detail["input"])
    match detail["type"]:
        case "extra_forbidden":
            known = _keys_at(key[:-1], top)
            advice = suggestion(str(key[-1]), known)
            if "params" in known and not get_close_matches(str(key[-1]), known, cutoff=0.8):
                advice = f"A model's own settings go in `params: {{{key[-1]}: {found}}}`."
            return key, f"unknown key. {advice}"
        case "missing":
            return (*key, detail["loc"][-1]), "this key is required."
        case "literal_error":
            allowed = detail["ctx"]["expected"].replace(" or ", ", ").replace("'", "").split(", ")
            return key, f"{found} is not allowed. {suggestion(str(detail['input']), allowed)}"
        case "value_error":
            return key, f"{str(detail['ctx']['error']).rstrip('.')}."
        case "model_type" | "dict_type":
            return key, f"found {found}, but expected keys and values, such as {{key: value}}."
    return key, f"found {found}, but {detail['msg'].replace('Input', 'it')}."


def sections_in(annotation: Any) -> list[type[BaseModel]]:
    """The settings classes inside a type such as `dict[str, LearnerSettings]`."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return [annotation]
    return [found for part in typing.get_args(annotation) for found in sections_in(part)]


def _keys_at(key: Key, section: type[BaseModel]) -> list[str]:
    parts = (part for part in key if not isinstance(part, int))
    for part in parts:
        annotation = section.model_fields[part].annotation
        if dict in map(typing.get_origin, [annotation, *typing.get_args(annotation)]):
            next(parts, None)
        section = sections_in(annotation)[0]
    names = [field.alias or name for name, field in section.model_fields.items()]
    return [*names, "extends"] if section is Config else names


def _with_full_paths(value: Any, key: Key, layers: Layers) -> Any:
    """A relative path starts at the folder of the file that names it."""
    if key in {("variants",), ("grid",)}:
        return value
    if isinstance(value, Settings):
        return value.model_copy(update=_with_full_paths(dict(value), key, layers))
    if isinstance(value, dict) and key[-1:] not in {("params",), ("search",)}:
        return {name: _with_full_paths(part, (*key, name), layers) for name, part in value.items()}
    if isinstance(value, list):
        return [_with_full_paths(part, key, layers) for part in value]
    may_name_code = key[-1] in {"model", "function", "stages"} or key[-2:-1] == ("ratings",)
    is_file = key in {("matches", "files"), ("players", "files")} or (
        may_name_code and ".py:" in str(value)
    )
    if isinstance(value, Path) or (isinstance(value, str) and is_file):
        return type(value)(layers.origin(key).folder / Path(value).expanduser())
    return value
