"""A meta-learner that starts from the opinion pool, and lets a network correct it."""

from copy import deepcopy
from typing import Annotated, Self

import numpy as np
from annotated_types import Ge, Gt, Lt
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.validation import check_is_fitted

from pitchcast.models.networks import Network
from pitchcast.models.pool import OpinionPool, soft_targets


class PoolCorrection(ClassifierMixin, BaseEstimator):
    """log p = the pool's log probabilities + a network's output, which starts at exactly zero.

    The network learns from the earlier rows, and keeps the weights that do best on the latest
    ones. Unless they clearly beat the pool there, the correction stays at zero.

    `X` and `y` are as for `OpinionPool`, in order of play. If the network takes a window, `X` has
    the shape (n, window, columns), and the pool reads the last row of each window.

    Args:
        network: Any `Network`, such as `LSTM()`.
        pool: By default, `OpinionPool()`.
        validation_fraction: The share of the rows, taken from the end, that stops the training.
        evidence: Standard errors by which the correction must beat the pool on those rows.
        n_members: How many members `X` holds. By default, all its columns are members'.

    Attributes:
        pool_, network_: The fitted parts.
        corrects_: Whether the correction is used.
    """

    rounds_up_rows: bool = False
    """Passed on to the network."""

    def __init__(
        self,
        network: Network,
        pool: OpinionPool | None = None,
        *,
        validation_fraction: Annotated[float, Gt(0), Lt(1)] = 0.3,
        evidence: Annotated[float, Ge(0)] = 2,
        n_members: Annotated[int, Gt(0)] | None = None,
    ) -> None:
        self.network = network
        self.pool = pool
        self.validation_fraction = validation_fraction
        self.evidence = evidence
        self.n_members = n_members

    @property
    def window(self) -> int | None:
        return getattr(self.network, "window", None)

    @property
    def weights_(self) -> np.ndarray:
        """Each member's weight in the pool."""
        return self.pool_.weights_

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        inputs, targets = np.asarray(X, float), np.asarray(y)
        pool = clone(self.pool or OpinionPool()).set_params(n_members=self.n_members)
        self.pool_ = pool.fit(_last_rows(inputs), targets)
        offset = self._offset(inputs)
        cut = int(len(inputs) * (1 - self.validation_fraction))
        held_out = inputs[cut:], targets[cut:], offset[cut:]
        self.network_ = deepcopy(self.network)
        self.network_.rounds_up_rows = self.rounds_up_rows
        self.network_.fit(inputs[:cut], targets[:cut], offset=offset[:cut], validation=held_out)
        corrected = np.log(self.network_.predict_proba(inputs[cut:], offset[cut:]))
        gains = ((corrected - offset[cut:]) * soft_targets(targets[cut:])).sum(axis=1)
        # The best of many epochs is usually a little ahead by chance.
        needed = self.evidence * gains.std() / np.sqrt(len(gains))
        self.corrects_ = bool(self.network_.epochs_done_ and gains.mean() > needed)
        self.classes_ = self.pool_.classes_
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Columns follow `classes_`: away, draw, home."""
        check_is_fitted(self)
        inputs = np.asarray(X, float)
        offset = self._offset(inputs)
        return self.network_.predict_proba(inputs, offset) if self.corrects_ else np.exp(offset)

    def predict(self, X: ArrayLike) -> np.ndarray:
        return self.predict_proba(X).argmax(axis=1)

    def _offset(self, inputs: np.ndarray) -> np.ndarray:
        return np.log(self.pool_.predict_proba(_last_rows(inputs)))


def _last_rows(inputs: np.ndarray) -> np.ndarray:
    return inputs[:, -1] if inputs.ndim == 3 else inputs
