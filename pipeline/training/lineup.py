"""Finds and checks every model of a config, before any is trained."""

import inspect
import json
import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter, ValidationError
from sklearn.base import RegressorMixin
from sklearn.utils._param_validation import validate_parameter_constraints

from pitchcast.models.baselines import BASELINES
from pitchcast.models.forecaster import Forecaster
from pitchcast.models.networks import Network
from pitchcast.pipeline.config.learning import MAX_GRID, LearnerSettings, Steps
from pitchcast.pipeline.config.schema import Config
from pitchcast.pipeline.errors import SettingError, suggestion
from pitchcast.pipeline.execution.device import choose_device
from pitchcast.pipeline.training import catalogue
from pitchcast.pipeline.training.catalogue import BUILT_INS
from pitchcast.pipeline.training.learner import Learner, Lineup

_TAKEN_NAMES = {"ensemble", "market", *BASELINES}


def resolve_lineup(config: Config) -> Lineup:
    if not config.base_learners:
        raise SettingError("base_learners", "there are none. Add one, such as `logistic: {}`.")
    members = {}
    for name, settings in config.base_learners.items():
        key = f"base_learners.{name}"
        if "market" in {name, settings.model}:
            raise SettingError(
                key,
                "closing odds are only a yardstick, and cannot join a stack. For pre-closing "
                "odds, use `bookmaker` with `information: odds`.",
            )
        if name in _TAKEN_NAMES or name.startswith("meta_") or not name.isidentifier():
            raise SettingError(
                key,
                "choose another name, of letters, digits and underscores. "
                f"{', '.join(sorted(_TAKEN_NAMES))} and meta_... are taken.",
            )
        members[name] = _resolve(name, settings, key, config)
    if config.information != "odds":
        # It would abstain from every fixture.
        members = {name: each for name, each in members.items() if each.model != "bookmaker"}
    if not members:
        raise SettingError("information", "`bookmaker` alone needs `information: odds`.")
    lineup = Lineup(members, *_meta_learners(config))
    learners = [*members.values(), *lineup.candidates.values()]
    if config.device == "gpu" and not config.cluster and any(e.role == "network" for e in learners):
        choose_device(config.device)
    return lineup


def _meta_learners(config: Config) -> tuple[dict[str, Learner], str | None]:
    entries = {name: (f"meta_candidates.{name}", e) for name, e in config.meta_candidates.items()}
    for name, (key, _) in entries.items():
        if not name.isidentifier():
            raise SettingError(key, "choose another name, of letters, digits and underscores.")
    meta = config.meta_learner
    chosen: str | None = meta.model
    if meta.model == "best":
        if not entries:
            raise SettingError("meta_learner.model", "`best` needs meta_candidates to choose from.")
        chosen = None
    elif meta.model not in entries:
        chosen = meta.model.rpartition(":")[2].rpartition(".")[2]
        entries[chosen] = ("meta_learner", meta)
    elif meta.params or meta.search:
        candidate = entries[meta.model][1]
        searched = {k: v for k, v in candidate.search.items() if k not in meta.params}
        update = {"params": candidate.params | meta.params, "search": searched | meta.search}
        entries[meta.model] = ("meta_learner", candidate.model_copy(update=update))
    candidates = {}
    for name, (key, settings) in entries.items():
        candidates[name] = learner = _resolve(name, settings, key, config)
        if learner.role == "forecaster":
            raise SettingError(
                key,
                f"'{learner.model}' learns from matches, but a meta-learner must be a "
                "classifier, such as logistic. List it under base_learners.",
            )
        if learner.model == "pool" and meta.inputs == "labels":
            raise SettingError("meta_learner.inputs", "`pool` needs `probabilities`, not labels.")
    return candidates, chosen


def _resolve(name: str, settings: LearnerSettings, key: str, config: Config) -> Learner:
    learner = _locate(name, settings.model or name, f"{key}.model" if settings.model else key)
    make = catalogue.constructor(learner)
    if learner.model == "pool" and key.startswith("base_learners"):
        raise SettingError(key, "`pool` combines probabilities. Use it as the meta_learner.")
    grid = settings.grid()
    _check_names(make, settings, key)
    _check_grid_size(grid, settings, key)
    for setting, value in settings.params.items():
        _check_value(make, setting, value, f"{key}.params.{setting}")
    for setting, values in grid.items():
        is_even = isinstance(settings.search[setting], Steps)
        for value in (values[0], values[-1]) if is_even else values:
            _check_value(make, setting, value, f"{key}.search.{setting}")

    learner = replace(learner, params=settings.params)
    with learner.blamed():
        estimator = catalogue.build(learner.with_params({k: v[0] for k, v in grid.items()}))
    answers = hasattr(estimator, "predict") or hasattr(estimator, "predict_proba")
    if not (answers and hasattr(estimator, "fit")) or isinstance(estimator, RegressorMixin):
        raise SettingError(
            key,
            f"'{learner.model}' is not a model that picks outcomes. Expected a classifier with "
            "`fit` and `predict` or `predict_proba`, a Forecaster, or a Keras model.",
        )
    is_network = isinstance(estimator, Network)
    is_forecaster = isinstance(estimator, Forecaster)
    is_fixed = learner.model in BUILT_INS and BUILT_INS[learner.model].deterministic
    return replace(
        learner,
        role="network" if is_network else "forecaster" if is_forecaster else "classifier",
        seeded=is_network or (bool(catalogue.seed_settings(estimator)) and not is_fixed),
        may_abstain=is_forecaster and estimator.may_abstain,
        device=config.device if is_network else "cpu",
        grid=grid,
        in_turn=tuple(setting for setting in settings.in_turn if setting in grid),
    )


def _locate(name: str, model: str, key: str) -> Learner:
    if model not in BUILT_INS and (model.endswith(".py") or "." not in model):
        raise SettingError(
            key,
            f"there is no built-in model '{model}'. {suggestion(model, BUILT_INS)} "
            "For your own, write package.module.Class or my_file.py:MyModel.",
        )
    try:
        learner = Learner(name, model, code=catalogue.source_of(model))
    except OSError as error:
        raise SettingError(
            key,
            f"cannot read {error.filename}: {error.strerror}. "
            "A relative path starts at the folder of the config that names it.",
        ) from error
    except (ImportError, ValueError, TypeError) as error:
        raise SettingError(key, f"cannot import '{model}': {error}. Is it installed?") from error
    except AttributeError as error:
        names = [name for name in dir(error.obj) if not name.startswith("_")]
        raise SettingError(key, f"{error}. {suggestion(str(error.name), names)}") from error
    if catalogue.is_file(model):
        file, _, wanted = model.rpartition(":")
        with learner.blamed():
            found = vars(catalogue.users_module(file, learner.code))
        if not callable(found.get(wanted)):
            names = [name for name, value in found.items() if callable(value)]
            raise SettingError(key, f"{file} defines no '{wanted}'. {suggestion(wanted, names)}")
    if not callable(catalogue.constructor(learner)):
        raise SettingError(key, f"'{model}' is not a class. Name one inside it.")
    return learner


def _check_names(make: Callable[..., Any], settings: LearnerSettings, key: str) -> None:
    parameters = inspect.signature(make).parameters.values()
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        return
    known = catalogue.setting_names(make)
    for part in ("params", "search", "in_turn"):
        for setting in getattr(settings, part):
            if setting not in known:
                advice = suggestion(setting, known) if known else "It takes none."
                raise SettingError(
                    f"{key}.{part}.{setting}",
                    f"{make.__name__} has no setting '{setting}'. {advice}",
                )


def _check_grid_size(grid: Mapping[str, list[Any]], settings: LearnerSettings, key: str) -> None:
    together = math.prod(len(v) for name, v in grid.items() if name not in settings.in_turn)
    size = together * max(sum(len(grid.get(name, ())) for name in settings.in_turn), 1)
    if size > MAX_GRID:
        raise SettingError(
            f"{key}.search",
            f"this is {size:,} combinations, and the limit is {MAX_GRID:,}. "
            "Use fewer values, or settle some settings one after another with `in_turn`.",
        )


def _check_value(make: Callable[..., Any], setting: str, value: Any, key: str) -> None:
    """scikit-learn's models declare what is legal in a table, and ours in their annotations."""
    try:
        if constraints := getattr(make, "_parameter_constraints", None):
            validate_parameter_constraints(constraints, {setting: value}, make.__name__)
        elif isinstance(make, type) and make.__module__.startswith("pitchcast."):
            hint = inspect.signature(make, eval_str=True).parameters[setting].annotation
            # As JSON, so that a list may stand for a tuple but text never for a number.
            TypeAdapter(hint).validate_json(json.dumps(value, default=str), strict=True)
    except ValidationError as error:
        problem = error.errors()[0]["msg"].replace("Input", "it")
        raise SettingError(key, f"found {value!r}, but {problem}.") from None
    except ValueError as error:
        raise SettingError(key, str(error)) from None
