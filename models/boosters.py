"""Defaults for XGBoost, LightGBM and CatBoost, which are optional and never imported here."""

from typing import Any

# Each default comes with every name by which a user may have set it. Workers share the cores,
# and these libraries would each take them all.
_DEFAULTS: dict[str, list[tuple[Any, ...]]] = {
    "xgboost": [(1, "n_jobs", "nthread")],
    "lightgbm": [(1, "n_jobs", "num_threads"), (-1, "verbose", "verbosity")],
    "catboost": [
        (1, "thread_count"),
        (False, "verbose", "silent", "logging_level"),
        (False, "allow_writing_files", "train_dir"),
    ],
}


def quieten(estimator: Any) -> None:
    """Make each booster in `estimator` print nothing, write no files and use one thread.

    Settings that the user gave are kept.
    """
    settings = estimator.get_params() if hasattr(estimator, "get_params") else {}
    for part in [estimator, *settings.values()]:
        if not hasattr(part, "fit"):
            continue
        libraries = {kind.__module__.partition(".")[0] for kind in type(part).__mro__}
        for library in libraries & _DEFAULTS.keys():
            given = part.get_params()
            for value, *names in _DEFAULTS[library]:
                if all(given.get(name) is None for name in names):
                    part.set_params(**{names[0]: value})
