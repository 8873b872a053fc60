"""The built-in models, by name."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from pitchcast.pipeline.errors import InputError, suggestion
from pitchcast.pipeline.execution.user_code import load_object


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
    "team_news": BuiltIn("team_news.TeamNews"),
    "bookmaker": BuiltIn("market.Bookmaker"),
}


def find_model(name: str) -> tuple[Callable[..., Any], dict[str, Any]]:
    """The class or function that a built-in's name, an import path or `file.py:Name` stands for.

    Also returns the settings in which a built-in differs from that class's defaults.
    """
    if entry := BUILT_INS.get(name):
        return load_object(f"pitchcast.models.{entry.path}"), dict(entry.defaults)
    if name.endswith(".py") or "." not in name:
        raise InputError(
            f"there is no built-in model '{name}'. {suggestion(name, BUILT_INS)} "
            "For your own, write package.module.Class or my_file.py:MyModel."
        )
    found = load_object(name)
    if not callable(found):
        raise InputError(f"'{name}' is not a class. Name one inside it.")
    return found, {}


def describe_built_ins() -> Iterator[tuple[str, str, str, str]]:
    """Each one's name, role, summary and settings with their defaults."""
    from pitchcast.models.forecaster import Forecaster

    for name, entry in BUILT_INS.items():
        make, defaults = find_model(name)
        estimator = make(**defaults)
        settings = estimator.get_params(deep=False)
        settings.pop("random_state", None)
        yield (
            name,
            "forecaster" if isinstance(estimator, Forecaster) else "classifier",
            entry.summary or estimator.__doc__.splitlines()[0],
            ", ".join(f"{key}={value!r}" for key, value in settings.items()),
        )
