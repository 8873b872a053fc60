"""Configs that extend one another, and overrides, merged into one."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pitchcast import configs
from pitchcast.pipeline.config.documents import MAX_BYTES, MAX_DEPTH, parse_yaml
from pitchcast.pipeline.errors import InputError, suggestion

Key = tuple[Any, ...]

# In these, null removes an entry. Elsewhere it restores the default.
_COLLECTIONS = {"base_learners", "meta_candidates", "search", "outside", "custom", "variants"}


@dataclass(frozen=True)
class Origin:
    """Who set a key, and the folder that its relative paths start from."""

    label: str
    folder: Path


@dataclass
class Layers:
    """The merged values, and where each came from."""

    values: dict[str, Any] = field(default_factory=dict)
    origins: dict[Key, Origin] = field(default_factory=dict)

    def origin(self, key: Key) -> Origin:
        while key not in self.origins:
            key = key[:-1]
        return self.origins[key]

    def get(self, dotted_key: str) -> Any:
        """The value that was given for a key, or None."""
        value: Any = self.values
        for name in dotted_key.split("."):
            value = value.get(name) if isinstance(value, dict) else None
        return value

    def locate(self, key: Key) -> str:
        """`file: dotted.key`, to start a message with."""
        return f"{self.origin(key).label}: {'.'.join(map(str, key))}"

    def add_file(self, path: Path, children: tuple[Path, ...] = ()) -> None:
        if path.resolve() in children or len(children) > MAX_DEPTH:
            raise InputError(f"{path}: extends: the configs extend each other without end.")
        with path.open("rb") as file:
            document = parse_yaml(file.read(MAX_BYTES + 1), str(path))
        if not isinstance(document, dict):
            raise InputError(f"{path}: expected keys and values, such as `extends: quickstart`.")
        self.add_document(document, Origin(str(path), path.parent), (*children, path.resolve()))

    def add_document(self, document: dict, origin: Origin, files: tuple[Path, ...] = ()) -> None:
        """`files` are the configs that led here, ending with this one if it is a file."""
        if (parent := document.pop("extends", None)) is not None:
            self.add_file(find_config(str(parent), extended_by=Path(origin.label)), files)
        self.origins[()] = origin
        self._merge(self.values, plain(document), (), origin)

    def add_override(self, dotted_key: str, value: Any, label: str, folder: Path = Path()) -> None:
        names = dotted_key.split(".")
        if names[0] == "extends":
            raise InputError(f"{label}: only a file can extend a config. Name that config instead.")
        if len(names) > MAX_DEPTH:
            raise InputError(f"{label}: the key is nested more than {MAX_DEPTH} levels deep.")
        for name in reversed(names):
            value = {name: value}
        self._merge(self.values, plain(value), (), Origin(label, folder))

    def _merge(self, base: dict, changes: Mapping, at: Key, origin: Origin) -> None:
        if at == ("meta_learner",) or at[:-1] in {("base_learners",), ("meta_candidates",)}:
            _forget_outdated(base, changes, name=at[-1])
        # Inside a variant, null is kept until that variant is applied.
        is_kept = len(at) > 1 and at[0] == "variants"
        for name, value in changes.items():
            key = (*at, name)
            self.origins[key] = origin
            if value is None and at and at[-1] in _COLLECTIONS and not is_kept:
                if name not in base:
                    advice = suggestion(str(name), map(str, base)) if base else ""
                    raise InputError(
                        f"{self.locate(key)}: null drops an entry, but there is none of this "
                        f"name. To add one with its defaults, write {{}}. {advice}"
                    )
                del base[name]
            elif isinstance(value, Mapping):
                if not isinstance(base.get(name), dict):
                    base[name] = {}
                self._merge(base[name], value, key, origin)
            else:
                base[name] = value


def plain(value: Any, depth: int = 0) -> Any:
    """A value from Python as YAML would give it: numpy's numbers and ranges become Python's."""
    if depth > 2 * MAX_DEPTH:
        raise InputError(f"The config is nested more than {MAX_DEPTH} levels deep. Flatten it.")
    if type(value).__module__ == "numpy" and hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return {name: plain(part, depth + 1) for name, part in value.items()}
    if type(value) in {list, range}:
        return [plain(part, depth + 1) for part in value]
    return value


def _forget_outdated(learner: dict, changes: Mapping, *, name: str) -> None:
    """Another model inherits no settings, and a setting that is now fixed is no longer searched."""
    if "model" in changes and changes["model"] != learner.get("model", name):
        for part in (
            "params",
            "search",
            "in_turn",
            "trials",
            "early_stopping",
            "sequence",
            "target",
        ):
            learner.pop(part, None)
    if changes.get("inputs") == "labels":
        learner.pop("start", None)  # Labels cannot be pooled.
    if isinstance(changes.get("params"), Mapping) and isinstance(learner.get("search"), dict):
        for setting in changes["params"]:
            learner["search"].pop(setting, None)


def shipped_configs() -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(configs.__path__[0]).glob("*.yaml"))}


def find_config(name: str, *, extended_by: Path | None = None) -> Path:
    """A file, or else the shipped config of that name."""
    folder = extended_by.parent if extended_by else Path()
    path = folder / Path(name).expanduser()
    shipped = shipped_configs()
    known = shipped.get(name.removesuffix(".yaml"))
    for candidate in (path, known, Path(f"{path}.yaml")):
        # A user's own epl.yaml may extend ours.
        if (
            candidate
            and candidate.is_file()
            and not (extended_by and candidate.resolve() == extended_by.resolve())
        ):
            return candidate
    where = f"{extended_by}: extends: " if extended_by else ""
    raise InputError(
        f"{where}'{name}' is neither a config file nor a shipped config. "
        + suggestion(Path(name).stem, shipped)
    )
