"""What a model can do. The pipeline asks here, and never infers it from a model's name."""

from dataclasses import dataclass
from typing import Any, Literal

from sklearn.base import RegressorMixin

from pitchcast.models.correction import PoolCorrection
from pitchcast.models.early_stopping import EarlyStopping
from pitchcast.models.forecaster import Forecaster
from pitchcast.models.market import Bookmaker
from pitchcast.models.networks import Network
from pitchcast.models.pool import OpinionPool
from pitchcast.models.team_news import TeamNews


@dataclass(frozen=True)
class Capabilities:
    """What the pipeline needs to know of a model to fit it."""

    role: Literal["classifier", "network", "forecaster"]
    """A network is a classifier that needs TensorFlow."""
    window: int | None = None
    """Each input is a sequence of this many rows."""
    grows: str = ""
    """The setting, such as `epochs`, whose smaller values one fit passes through."""
    may_abstain: bool = False
    """It may give no forecast for some fixtures."""
    needs_own_odds: bool = False
    """It reads the fixture's own odds, so it is useless below `information: odds`."""
    needs_players: bool = False
    """It reads team news, so without players it only repeats another model."""
    pools_probabilities: bool = False
    """Its inputs must be other models' probabilities, so it can only be a meta-learner."""
    takes_soft_targets: bool = False
    """`y` may hold three probabilities for a row, in place of a label."""
    needs_calibration: bool = False
    """It picks an outcome, but gives no probabilities."""


def capabilities(model: Any) -> Capabilities:
    """Read what an unfitted model declares.

    Raises:
        TypeError: It is neither a forecaster nor a classifier.
    """
    if isinstance(model, Forecaster):
        return Capabilities(
            "forecaster",
            may_abstain=model.may_abstain,
            needs_own_odds=isinstance(model, Bookmaker),
            needs_players=isinstance(model, TeamNews),
        )
    # Asked of the class too: an unfitted scikit-learn ensemble may hide its methods.
    predicts = any(
        hasattr(owner, method)
        for owner in (model, type(model))
        for method in ("predict", "predict_proba")
    )
    if not (predicts and hasattr(model, "fit")) or isinstance(model, RegressorMixin | type):
        raise TypeError(
            "is not a model that picks outcomes. Expected a classifier with `fit` and `predict` "
            "or `predict_proba`, a Forecaster, or a Keras model."
        )
    trained = model.estimator if isinstance(model, EarlyStopping) else model
    is_network = isinstance(trained, Network | PoolCorrection)
    pools = isinstance(model, OpinionPool | PoolCorrection)
    return Capabilities(
        "network" if is_network else "classifier",
        window=getattr(model, "window", None),
        grows=getattr(model, "grows", ""),
        pools_probabilities=pools,
        takes_soft_targets=is_network or pools,
        needs_calibration=hasattr(model, "predict") and not hasattr(model, "predict_proba"),
    )
