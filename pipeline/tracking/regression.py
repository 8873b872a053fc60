"""The hierarchical regression of a match's masses, and its tables."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pitchcast.models.mass import HierarchicalRegression
from pitchcast.models.mass.diagnostics import residual_autocorrelation, summarise
from pitchcast.pipeline.config.tracking import RegressionSettings
from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.execution.progress import progress
from pitchcast.pipeline.tracking.covariates import RegressionDesign, information

MAX_STORED_NUMBERS = 100_000_000
_DRAWS_FOR_FIGURES = 500


@dataclass(frozen=True)
class Posterior:
    """The fitted regression: summaries of its coefficients, and checks on the sampler."""

    design: RegressionDesign
    players: pd.DataFrame
    """A row for each unit and covariate."""
    positions: pd.DataFrame
    """A row for each covariate and trait."""
    player_draws: np.ndarray
    """A few draws by the rows of `players`."""
    position_draws: np.ndarray
    """A few draws by the rows of `positions`."""
    convergence: pd.DataFrame
    """A row for each of beta, tau, Theta and V_beta."""
    autocorrelation: float


def fit_posterior(design: RegressionDesign, settings: RegressionSettings, seed: int) -> Posterior:
    _check_size(design, settings)
    x = design.x.to_numpy()
    model = HierarchicalRegression(
        chains=settings.chains,
        sweeps=settings.sweeps,
        prior_scale=settings.prior_scale,
        random_state=seed,
    )
    with progress("Sampling chains", settings.chains) as advance:
        model.fit(x, design.y, units=design.unit_of_row, traits=design.traits, after_chain=advance)
    draws = model.draws_
    summaries = {
        "beta": summarise(draws.beta),
        "tau": summarise(draws.tau),
        "Theta": summarise(draws.theta),
        "V_beta": summarise(draws.v_beta[..., *np.tril_indices(x.shape[1])]),
    }

    covariates = pd.DataFrame({"covariate": design.x.columns})
    informed = np.array([information(x[design.unit_of_row == unit]) for unit in design.units.index])
    players = design.units.merge(covariates, how="cross").join(summaries["beta"])
    traits = pd.DataFrame({"trait": design.traits.columns})
    positions = covariates.merge(traits, how="cross").join(summaries["Theta"])
    fitted = (x * draws.beta.mean(axis=(0, 1))[design.unit_of_row]).sum(axis=1)
    return Posterior(
        design,
        players.assign(informed=informed.ravel()),
        positions.assign(informed=_second_level_information(informed, design.traits).ravel()),
        _thinned(draws.beta),
        _thinned(draws.theta),
        pd.DataFrame(
            {
                "parameter": name,
                "elements": len(summary),
                "largest_r_hat": summary["r_hat"].max(),
                "smallest_ess": summary["ess"].min(),
                "median_ess": summary["ess"].median(),
            }
            for name, summary in summaries.items()
        ),
        residual_autocorrelation(design.y - fitted, design.unit_of_row),
    )


def _second_level_information(informed: np.ndarray, traits: pd.DataFrame) -> np.ndarray:
    """A row of Theta is a regression on the units whose own data inform that covariate."""
    rows = []
    for status in informed.T:
        firmly = information(traits.to_numpy()[status == "yes"]) == "yes"
        at_all = traits.to_numpy()[status != "no"].any(axis=0)
        rows.append(np.select([firmly, at_all], ["yes", "partly"], "no"))
    return np.array(rows)


def _thinned(draws: np.ndarray) -> np.ndarray:
    pooled = draws.reshape(draws.shape[0] * draws.shape[1], -1)
    return pooled[:: max(len(pooled) // _DRAWS_FOR_FIGURES, 1)].copy()


def _check_size(design: RegressionDesign, settings: RegressionSettings) -> None:
    covariates = design.x.shape[1]
    per_draw = covariates * (len(design.units) + design.traits.shape[1] + covariates)
    stored = design.x.size + per_draw * settings.chains * settings.sweeps // 2
    if stored > MAX_STORED_NUMBERS:
        raise InputError(
            f"The regression would store {stored:,} numbers, and the limit is "
            f"{MAX_STORED_NUMBERS:,}. Lower regression.sweeps, regression.chains or the number of "
            "zones, or raise regression.every_seconds."
        )
