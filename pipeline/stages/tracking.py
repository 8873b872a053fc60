"""The stages `tracking`, `mass` and `regression`."""

import logging
from dataclasses import replace
from importlib.metadata import version
from importlib.util import find_spec

from pitchcast.models.mass.diagnostics import RHAT_LIMIT
from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.execution.cache import digest
from pitchcast.pipeline.report.tracking.mass import describe_mass
from pitchcast.pipeline.report.tracking.recording import describe_tracking
from pitchcast.pipeline.report.tracking.regression import describe_regression
from pitchcast.pipeline.stages.context import Run, described_by
from pitchcast.pipeline.tracking.covariates import build_design
from pitchcast.pipeline.tracking.masses import Masses, measure
from pitchcast.pipeline.tracking.preparation import Tracking
from pitchcast.pipeline.tracking.regression import Posterior, fit_posterior

logger = logging.getLogger(__name__)

_EXTRA = ("kloppy", "arviz", "mplsoccer")


@described_by(describe_tracking)
def load_tracking(run: Run) -> Tracking:
    if missing := [name for name in _EXTRA if find_spec(name) is None]:
        raise InputError(
            f"Player mass needs {', '.join(missing)}. In the pitchcast folder, run: "
            'pip install ".[tracking]"'
        )
    # It imports kloppy, so it has to wait for the check above.
    from pitchcast.pipeline.tracking.loading import load, locate

    settings, seed = run.config.tracking, run.config.seed
    files = locate(settings)
    data_hash = digest(files.fingerprints() or seed)
    options = settings.model_dump(mode="json", exclude={"path", "events"})
    tracking = run.cache.remember(
        (load, files.provider, data_hash, options, version("kloppy")),
        lambda: load(files, settings, seed),
    )
    for warning in tracking.warnings:
        logger.warning(warning)
    return replace(tracking, data_hash=data_hash)


@described_by(describe_mass)
def measure_mass(run: Run, tracking: Tracking) -> Masses:
    return measure(tracking, run.config.mass)


@described_by(describe_regression)
def explain_mass(run: Run, tracking: Tracking, mass: Masses) -> Posterior:
    settings = run.config.regression
    design = build_design(tracking, mass.log_mass, settings)
    posterior = run.cache.call(fit_posterior, design, settings, run.config.seed)
    if not (posterior.convergence["largest_r_hat"] < RHAT_LIMIT).all():
        logger.warning(f"R-hat is not below {RHAT_LIMIT}. Raise regression.sweeps.")
    return posterior
