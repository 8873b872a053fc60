"""Checked inputs, targets and offsets, as a network's training loop takes them."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax, xlogy


class Examples(NamedTuple):
    """Rows to learn from. Columns of probabilities follow the labels 0, 1 and 2."""

    inputs: np.ndarray
    targets: np.ndarray
    """Labels of shape (n,), or probabilities of shape (n, 3)."""
    priors: np.ndarray | None
    """The probabilities that the network corrects, if it was given an offset."""

    @classmethod
    def checked(cls, inputs: np.ndarray, y: ArrayLike, offset: ArrayLike | None) -> Self:
        return cls(inputs, _targets(y, len(inputs)), priors_from(offset, len(inputs)))

    def log_loss(self, probabilities: np.ndarray) -> float:
        targets = np.eye(3)[self.targets] if self.targets.ndim == 1 else self.targets
        return float(-xlogy(targets, np.maximum(probabilities, 1e-15)).sum(axis=1).mean())


def priors_from(offset: ArrayLike | None, rows: int) -> np.ndarray | None:
    """The probabilities whose logarithms are `offset`."""
    if offset is None:
        return None
    logs = np.asarray(offset, float)
    if logs.shape != (rows, 3):
        raise ValueError(f"offset must have the shape {(rows, 3)}, but has {logs.shape}")
    if not np.isfinite(logs.max(axis=1)).all():
        raise ValueError("offset must hold log probabilities, but has NaN or infinite rows")
    return softmax(logs, axis=1)


def _targets(y: ArrayLike, rows: int) -> np.ndarray:
    targets = np.asarray(y)
    if targets.shape == (rows, 3):
        targets = targets.astype("float32")
        if not ((targets >= 0).all() and np.allclose(targets.sum(axis=1), 1, atol=1e-3)):
            raise ValueError("each row of y must be three probabilities that sum to 1")
        return targets
    if targets.shape not in {(rows,), (rows, 1)}:
        raise ValueError(
            f"y must be {rows} labels or {(rows, 3)} probabilities, "
            f"but has the shape {targets.shape}"
        )
    if not np.isin(targets, [0, 1, 2]).all():
        raise ValueError(f"labels must be 0, 1 or 2, but found {np.unique(targets)}")
    return targets.ravel().astype("int32")
