"""What is believed about the rest of a season."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True, eq=False)
class Outlook:
    """The joint distribution of the supremacies of `fixtures`, each on its own date.

    Fixtures that share a club move together, because its strength is uncertain and drifts.
    """

    fixtures: pd.DataFrame
    """`date`, `home_team` and `away_team`."""
    supremacy: np.ndarray
    covariance: np.ndarray
    pace: np.ndarray
    rho: float
