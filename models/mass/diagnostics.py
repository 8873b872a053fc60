"""Whether a hierarchical regression's draws, and its intervals, can be trusted."""

import warnings

import numpy as np
import pandas as pd

RHAT_LIMIT = 1.1


def summarise(draws: np.ndarray) -> pd.DataFrame:
    """A row for each element, in C order, of draws whose leading axes are chain and draw.

    `low` and `high` bound the central 95%. `r_hat` is Gelman and Rubin's on split chains, and
    `ess` is the bulk effective sample size.
    """
    with warnings.catch_warnings():
        # On import, arviz announces its next major version once a day.
        warnings.simplefilter("ignore", FutureWarning)
        import arviz

    flat = draws.reshape(*draws.shape[:2], -1)
    dataset = arviz.convert_to_dataset({"values": flat})
    low, high = np.quantile(flat, [0.025, 0.975], axis=(0, 1))
    return pd.DataFrame(
        {
            "mean": flat.mean(axis=(0, 1)),
            "sd": flat.std(axis=(0, 1), ddof=1),
            "low": low,
            "high": high,
            "r_hat": arviz.rhat(dataset, method="split")["values"].to_numpy(),
            "ess": arviz.ess(dataset, method="bulk")["values"].to_numpy(),
        }
    )


def residual_autocorrelation(residuals: np.ndarray, units: np.ndarray) -> float:
    """The correlation of each residual with its unit's previous one, pooled over the units.

    A unit's rows must be in order of time. The model assumes that this is zero.
    """
    series = pd.Series(residuals)
    return float(series.corr(series.groupby(units).shift()))
