"""The built-in models, and how a model's name becomes an estimator."""

import hashlib
import inspect
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from pitchcast.pipeline.execution.device import quiet_tensorflow
from pitchcast.pipeline.training.learner import Learner

_TRAINING_SETTINGS = ("window", "epochs", "batch_size", "learning_rate", "random_state")


@dataclass(frozen=True)
class BuiltIn:
    path: str
    """The class, below `pitchcast.models`."""
    defaults: Mapping[str, Any] = field(default_factory=dict)
    summary: str = ""
    """By default, the first line of the class's docstring."""
    deterministic: bool = False
    """It takes a seed but gives the same answer for all, so it is fitted once."""


BUILT_INS = {
    "logistic": BuiltIn(
        "classical.LogisticRegression",
        {"max_iter": 1000},
        "Multinomial logistic regression.",
        deterministic=True,
    ),
    "svm": BuiltIn(
        "classical.SVC",
        {"kernel": "linear"},
        "A support vector machine, calibrated for probabilities.",
        deterministic=True,
    ),
    "random_forest": BuiltIn("classical.Forest", summary="A random forest."),
    "naive_bayes": BuiltIn("classical.GaussianNB", summary="Gaussian naive Bayes."),
    "gradient_boosting": BuiltIn(
        "classical.HistGradientBoostingClassifier",
        {"max_depth": 2, "learning_rate": 0.05, "min_samples_leaf": 40, "early_stopping": False},
        "Gradient boosting of shallow trees.",
    ),
    "mlp": BuiltIn("networks.MLP"),
    "lstm": BuiltIn("networks.LSTM"),
    "cnn": BuiltIn("networks.CNN"),
    "pool": BuiltIn("pool.OpinionPool"),
    "poisson": BuiltIn("goals.Poisson"),
    "dixon_coles": BuiltIn("goals.DixonColes"),
    "zero_inflated": BuiltIn("goals.ZeroInflatedPoisson"),
    "negative_binomial": BuiltIn("goals.NegativeBinomial"),
    "bivariate_poisson": BuiltIn("goals.BivariatePoisson"),
    "bradley_terry": BuiltIn("ratings.BradleyTerry"),
    "davidson": BuiltIn("ratings.Davidson"),
    "elo": BuiltIn("ratings.Elo"),
    "pi_ratings": BuiltIn("ratings.PiRatings"),
    "dynamic": BuiltIn("dynamic.DynamicStrength"),
    "bookmaker": BuiltIn("market.Bookmaker"),
}


def is_file(model: str) -> bool:
    return ".py:" in model


def source_of(model: str) -> bytes:
    """The code that a model from outside pitchcast is defined in, for the cache's keys."""
    if model in BUILT_INS:
        return b""
    if is_file(model):
        return Path(model.rpartition(":")[0]).read_bytes()
    module = inspect.getmodule(_imported(model))
    file = getattr(module, "__file__", None)
    return Path(file).read_bytes() if file else b""


def constructor(learner: Learner) -> Callable[..., Any]:
    """The class or function that a learner names."""
    if learner.model in BUILT_INS:
        return _imported(f"pitchcast.models.{BUILT_INS[learner.model].path}")
    if is_file(learner.model):
        file, _, name = learner.model.rpartition(":")
        return getattr(users_module(file, learner.code), name)
    return _imported(learner.model)


def is_keras_builder(make: Callable[..., Any]) -> bool:
    """Whether this makes a bare Keras model, which has to be wrapped to be trained."""
    if not isinstance(make, type):
        return "input_shape" in inspect.signature(make).parameters
    return "keras" in sys.modules and issubclass(make, sys.modules["keras"].Model)


def setting_names(make: Callable[..., Any]) -> list[str]:
    parameters = inspect.signature(make).parameters.values()
    names = [p.name for p in parameters if p.kind not in {p.VAR_POSITIONAL, p.VAR_KEYWORD}]
    if is_keras_builder(make):
        return [name for name in names if name != "input_shape"] + list(_TRAINING_SETTINGS)
    return names


def build(learner: Learner, seed: int = 0) -> Any:
    """A new, unfitted estimator."""
    make = constructor(learner)
    params = dict(BUILT_INS[learner.model].defaults) if learner.model in BUILT_INS else {}
    params |= learner.params
    if is_keras_builder(make):
        from pitchcast.models.networks import CustomNetwork

        training = {name: params.pop(name) for name in _TRAINING_SETTINGS if name in params}
        estimator = CustomNetwork(make, params, **training)
    else:
        estimator = make(**params)
    if "random_state" not in learner.params and (names := seed_settings(estimator)):
        estimator.set_params(**dict.fromkeys(names, seed))
    if learner.role == "network" and "random_state" not in learner.params:
        # A subclass's constructor need not mention the seed.
        estimator.random_state = seed
    return estimator


def seed_settings(estimator: Any) -> list[str]:
    """Its `random_state`, and those of the estimators inside it."""
    settings = estimator.get_params() if hasattr(estimator, "get_params") else {}
    return [name for name in settings if name.rpartition("__")[2] == "random_state"]


def describe_built_ins() -> Iterator[tuple[str, str, str, str]]:
    """Each one's name, role, summary and settings with their defaults."""
    from pitchcast.models.forecaster import Forecaster

    for name, entry in BUILT_INS.items():
        estimator = build(Learner(name, name))
        settings = estimator.get_params(deep=False)
        settings.pop("random_state", None)
        yield (
            name,
            "forecaster" if isinstance(estimator, Forecaster) else "classifier",
            entry.summary or estimator.__doc__.splitlines()[0],
            ", ".join(f"{key}={value!r}" for key, value in settings.items()),
        )


def users_module(file: str, code: bytes) -> ModuleType:
    """A user's file, run from its text so that workers need no copy of it."""
    name = f"pitchcast_user_{hashlib.sha256(code).hexdigest()[:16]}"
    if name not in sys.modules:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = file
        try:
            with quiet_tensorflow():
                exec(compile(code, file, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
        cloudpickle.register_pickle_by_value(module)
    return sys.modules[name]


def _imported(path: str) -> Any:
    module, _, name = path.rpartition(".")
    return getattr(import_module(module), name)
