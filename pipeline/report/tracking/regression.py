"""The report's account of the regression of player mass."""

from functools import partial

import numpy as np
import pandas as pd

from pitchcast.models.mass.diagnostics import RHAT_LIMIT
from pitchcast.pipeline.config.tracking import RegressionSettings
from pitchcast.pipeline.report.content import Content, Figure, RunInfo, Section, Table
from pitchcast.pipeline.report.tracking import figures
from pitchcast.pipeline.report.tracking.recording import labelled
from pitchcast.pipeline.tracking.masses import Masses
from pitchcast.pipeline.tracking.preparation import Tracking
from pitchcast.pipeline.tracking.recording import Pitch
from pitchcast.pipeline.tracking.regression import Posterior

_COEFFICIENT_FORMATS = dict.fromkeys(["mean", "sd", "low", "high", "r_hat"], ".3f") | {"ess": ".0f"}


def describe_regression(
    info: RunInfo, posterior: Posterior, tracking: Tracking, mass: Masses
) -> Content:
    shown = list(mass.players["player"][mass.shown])
    section = _section(posterior, shown, tracking.recording.pitch, info.config.regression)
    return Content([labelled(section, tracking.recording)])


def _section(
    posterior: Posterior, shown: list[str], pitch: Pitch, settings: RegressionSettings
) -> Section:
    design = posterior.design
    r_hat = posterior.convergence["largest_r_hat"].max()
    convergence = "agree" if r_hat < RHAT_LIMIT else "have NOT converged"
    players = pd.concat(posterior.players[posterior.players["player"] == name] for name in shown)
    players = players.assign(panel=players["player"], group="period " + players["period"].map(str))
    traits = posterior.positions["trait"]
    panels = ("difference for " + traits).mask(traits == "intercept", "midfielders")
    positions = posterior.positions.assign(panel=panels, group="")
    items: list[str | Table | Figure] = [
        "Each player in each period has his own regression of log mass, and its coefficients are "
        "in turn regressed on his position, with midfielders as the baseline. Zones are compared "
        "with zone 1, and shots are the player's own so far. The coefficients are associations, "
        "not causes. The paper's priors expect players to differ far more than they usually do, "
        "which leaves the second level vague; a smaller regression.prior_scale pools more.",
        f"It uses {len(design.y):,} observations from {design.frames:,} frames at least "
        f"{settings.every_seconds:g} s apart. " + " ".join(design.remarks),
        _independence(posterior.autocorrelation),
        Table(
            "mass_convergence",
            "Convergence",
            posterior.convergence.assign(residual_autocorrelation=posterior.autocorrelation),
            note=f"{settings.chains} chains of {settings.sweeps:,} sweeps, half of them discarded. "
            f"Split R-hat should be below {RHAT_LIMIT}; ess is the effective sample size. beta is "
            "the players' coefficients and tau their error variances; Theta is the positions' "
            "coefficients, and V_beta the spread of players around them.",
            formats={"largest_r_hat": ".3f", "residual_autocorrelation": ".2f"}
            | dict.fromkeys(["smallest_ess", "median_ess"], ",.0f"),
        ),
        Figure("mass_zones", "The zones", partial(figures.zones_figure, pitch, settings)),
    ]
    for level, title, table, drawn, draws in (
        ("player", "First level", posterior.players, players, posterior.player_draws),
        ("position", "Second level", posterior.positions, positions, posterior.position_draws),
    ):
        name, title = f"{level}_coefficients", f"{title}: coefficients by {level}"
        if len(drawn):
            draw = partial(figures.coefficients_figure, drawn, draws[:, drawn.index])
            note = (
                "Posterior distributions of the change in log mass. A dot marks the mean. Faint "
                "ones rest on the prior, and may be cut off."
            )
            items.append(Figure(name, title, draw, note=note))
        note = (
            "low and high bound a 95% interval. informed is 'no' where the covariate is always 0, "
            "and 'partly' where the data fix only its sum with other coefficients."
        )
        rows = table.loc[drawn.index.append(table.index.difference(drawn.index))]
        items.append(
            Table(
                name,
                f"{title}, with intervals",
                rows,
                note=note,
                formats=_COEFFICIENT_FORMATS,
                page_rows=design.x.shape[1] if level == "player" else 2 * design.traits.shape[1],
            )
        )
    return Section(
        "What goes with mass",
        items,
        order=50,
        headline=f"The 95% interval excludes 0 for {_clear(posterior.players)} players' effects "
        f"that the data inform, and for {_clear(posterior.positions)} positions' effects. "
        f"The regression's chains {convergence}: the largest R-hat is {r_hat:.3f}, and the "
        f"smallest effective sample size {posterior.convergence['smallest_ess'].min():,.0f}.",
    )


def _clear(coefficients: pd.DataFrame) -> str:
    effects = coefficients.query("informed == 'yes' and covariate != 'intercept'")
    return f"{(effects['low'] * effects['high'] > 0).sum():,} of the {len(effects):,}"


def _independence(autocorrelation: float) -> str:
    if np.isnan(autocorrelation):
        return "There are too few observations to measure the residuals' autocorrelation."
    return (
        "The model takes a player's observations as independent, which R-hat cannot check. "
        f"Successive residuals correlate at {autocorrelation:.2f}. The further that is above 0, "
        "the more the intervals are too narrow; raising regression.every_seconds lowers it."
    )
