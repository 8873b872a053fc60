"""From anything that can stand for a model to an unfitted, seeded estimator."""

import inspect
import sys
from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import Any

from pitchcast.models.networks import CustomNetwork, Network
from pitchcast.pipeline.execution.device import quiet_tensorflow
from pitchcast.pipeline.stacking.catalogue import find_model

_TRAINING_SETTINGS = ("window", "epochs", "batch_size", "learning_rate", "random_state")
_SEED_NAMES = ("random_state", "random_seed", "seed")


def make_estimator(model: Any, params: Mapping[str, Any] | None = None, seed: int = 0) -> Any:
    """A new estimator with these settings.

    Args:
        model: A name as in a config, a class, a function that returns a model, a Keras model,
            or an estimator, which is copied.
        params: Arguments of the constructor. Names such as `clf__C` go to `set_params`.
        seed: It goes to every seed that `params` does not fix, nested estimators' too. An
            estimator that was given with a seed of its own gets the sum of the two.
    """
    params = dict(params or {})
    if isinstance(model, str):
        model, defaults = find_model(model)
        params = defaults | params
    if not is_factory(model) and not _is_keras_model(model):
        return _seeded(_with_params(deepcopy(model), params), seed, fixed=params, adds=True)
    nested = {name: value for name, value in params.items() if "__" in name}
    estimator = _called(model, {k: v for k, v in params.items() if k not in nested}, seed)
    return _seeded(_with_params(estimator, nested), seed, fixed=params, adds=False)


def is_factory(model: Any) -> bool:
    """Whether it is a class or function that makes a model, and not a model itself."""
    return isinstance(model, type) or (callable(model) and not hasattr(model, "fit"))


def setting_names(model: Any) -> list[str] | None:
    """The settings that a class, function or estimator takes, or None if it takes any name."""
    if _is_keras_model(model):
        return list(_TRAINING_SETTINGS)
    parameters = _parameters(model if is_factory(model) else type(model))
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        return None
    names = [name for name, each in parameters.items() if each.kind is not each.VAR_POSITIONAL]
    if is_factory(model) and _builds_keras_model(model):
        return [name for name in names if name != "input_shape"] + list(_TRAINING_SETTINGS)
    return names


def may_be_for_training(model: Any, setting: str) -> bool:
    """Whether a function lacks this setting, which it gains if it returns a Keras model."""
    if not is_factory(model) or isinstance(model, type) or setting not in _TRAINING_SETTINGS:
        return False
    return (own := setting_names(model)) is not None and setting not in own


def takes_seed(model: Any, estimator: Any) -> bool:
    """Whether `make_estimator` passes its seed on to this `estimator`, which `model` made."""
    if isinstance(model, str):
        model, _ = find_model(model)
    return bool(_seed_settings(estimator) or (is_factory(model) and _seed_parameter(model)))


def _called(make: Any, params: dict[str, Any], seed: int) -> Any:
    if _is_keras_model(make):
        return CustomNetwork(make, **params)
    if _builds_keras_model(make):
        training = {name: params.pop(name) for name in _TRAINING_SETTINGS if name in params}
        return CustomNetwork(make, params, **training)
    # The constructor gets the seed too, since a plain class may use it there.
    if (name := _seed_parameter(make)) and params.keys().isdisjoint(_SEED_NAMES):
        params = params | {name: seed}
    if isinstance(make, type):
        return make(**params)
    training = {name: params.pop(name) for name in list(params) if may_be_for_training(make, name)}
    with quiet_tensorflow():
        made = make(**params)
    if _is_keras_model(made):
        return CustomNetwork(make, params, **training)
    if training:
        raise TypeError(f"it has no setting '{next(iter(training))}', and makes no Keras model")
    return made


def _with_params(estimator: Any, params: Mapping[str, Any]) -> Any:
    if params and hasattr(estimator, "set_params"):
        estimator.set_params(**params)
    else:
        for name, value in params.items():
            setattr(estimator, name, value)
    return estimator


def _seeded(estimator: Any, seed: int, *, fixed: Mapping[str, Any], adds: bool) -> Any:
    if not fixed.keys().isdisjoint(_SEED_NAMES):
        return estimator
    seeds = {
        name: (int(own) + seed) % 2**32 if adds and hasattr(own, "__index__") else seed
        for name, own in _seed_settings(estimator).items()
        if name not in fixed
    }
    if isinstance(estimator, Network):
        # A subclass's constructor need not mention the seed, and then `set_params` refuses it.
        estimator.random_state = seeds.pop("random_state")
    return _with_params(estimator, seeds)


def _seed_settings(estimator: Any) -> dict[str, Any]:
    """Its seed and those of the estimators inside it, by their names for `set_params`."""
    settings = estimator.get_params() if hasattr(estimator, "get_params") else {}
    found = {k: v for k, v in settings.items() if k.rpartition("__")[2] in _SEED_NAMES}
    # CatBoost lists only the settings that it was given, and a plain class lists none.
    own = "random_state" if isinstance(estimator, Network) else _seed_parameter(type(estimator))
    if own and found.keys().isdisjoint(_SEED_NAMES):
        found[own] = getattr(estimator, own, None)
    for name, part in settings.items():
        if hasattr(part, "set_params") and not isinstance(part, type):
            found |= {f"{name}__{key}": seed for key, seed in _seed_settings(part).items()}
    return found


def _seed_parameter(make: Callable[..., Any]) -> str | None:
    return next((name for name in _SEED_NAMES if name in _parameters(make)), None)


def _parameters(make: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    try:
        return inspect.signature(make).parameters
    except ValueError:  # Classes written in C need not say.
        return {}


def _builds_keras_model(make: Callable[..., Any]) -> bool:
    if not isinstance(make, type):
        return "input_shape" in _parameters(make)
    return "keras" in sys.modules and issubclass(make, sys.modules["keras"].Model)


def _is_keras_model(model: Any) -> bool:
    return "keras" in sys.modules and isinstance(model, sys.modules["keras"].Model)
