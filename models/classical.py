"""scikit-learn's classifiers, with defaults that suit a few thousand football matches."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

__all__ = ["SVC", "Forest", "GaussianNB", "HistGradientBoostingClassifier", "LogisticRegression"]


class Forest(RandomForestClassifier):
    """A random forest that also answers for each smaller forest with the same seed."""

    grows: ClassVar[str] = "n_estimators"

    def staged_proba(self, X: Any, sizes: Sequence[int]) -> Iterator[np.ndarray]:
        """The probabilities of the first `size` trees, for each of the rising `sizes`."""
        inputs = np.asarray(X, "float32")
        total = np.zeros((len(inputs), len(self.classes_)))
        wanted = set(sizes)
        for count, tree in enumerate(self.estimators_, start=1):
            total += tree.predict_proba(inputs)
            if count in wanted:
                yield total / count
