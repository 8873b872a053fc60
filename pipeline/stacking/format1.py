"""Opens a stack that pitchcast 0.1 saved: a pickle of classes that no longer exist.

Only its settings and matches are taken from it. The fitted models inside are never loaded.
"""

import io
import pickle
import tempfile
import warnings
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.exceptions import InconsistentVersionWarning

from pitchcast.pipeline.stacking.estimators import make_estimator

HEADER = b"pitchcast stack "


class _Fields:
    """Stands in for any class of that release's pipeline, and keeps its fields."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Pydantic nests the fields, and a dataclass does not.
        vars(self).update(state.get("__dict__", state))


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        is_gone = module.startswith("pitchcast.pipeline.")
        return _Fields if is_gone else super().find_class(module, name)


def migrate(content: bytes) -> tuple[dict[str, Any], pd.DataFrame]:
    """The arguments of today's `Stack`, and its match table."""
    with warnings.catch_warnings(action="ignore", category=InconsistentVersionWarning):
        old = _Unpickler(io.BytesIO(content.partition(b"\n")[2])).load()
    config, history, listed = old.config, old.features.history, old.features.fixtures
    settings = {
        "members": {name: _estimator(each, config.seed) for name, each in old.members.items()},
        "meta": _estimator(old.meta, config.seed),
        "features": vars(old.features.settings) | {"ratings": []},
        "folds": vars(config.split),
        "meta_inputs": old.merged.inputs,
        "information": config.information,
        "league": listed["league"].iloc[0],
        "aliases": config.matches.aliases,
        "device": config.device,
    }
    matches = pd.concat([history, listed[~listed.index.isin(history.index)]]).sort_index()
    return settings, matches.assign(neutral=False).reset_index(drop=True)


def _estimator(learner: Any, seed: int) -> Any:
    if ".py:" not in learner.model:
        return make_estimator(learner.model, learner.params, seed)
    # The user's file is in the pickle as text, and may be nowhere else by now.
    file, _, name = learner.model.rpartition(":")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, Path(file).name)
        path.write_bytes(learner.code)
        return make_estimator(f"{path}:{name}", learner.params, seed)
