"""What the report says about player mass."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from pitchcast.models.mass.diagnostics import RHAT_LIMIT
from pitchcast.pipeline.config.tracking import MassSettings, RegressionSettings
from pitchcast.pipeline.report.content import Figure, Section, Table
from pitchcast.pipeline.tracking import figures
from pitchcast.pipeline.tracking.covariates import Design
from pitchcast.pipeline.tracking.masses import Masses, by_frame, by_position
from pitchcast.pipeline.tracking.preparation import Tracking
from pitchcast.pipeline.tracking.recording import POSITIONS, Pitch, Recording
from pitchcast.pipeline.tracking.regression import Posterior

_MEANING = (
    "Mass is the gravity-model measure after Tsuchida & Yadohisa (2017). It is high when opponents "
    "are packed around a player, and it is relative: in each frame the log masses sum to 0, so a "
    "mass of 1 is typical of the players on the pitch.",
    "It does not say who moved towards whom: a defender who closes in gains mass too. "
    "It is not a rating of quality, and it depends heavily on position. Parts of the method are "
    "our reconstruction, so this is not a replication of the paper.",
)
_COEFFICIENT_FORMATS = dict.fromkeys(["mean", "sd", "low", "high", "r_hat"], ".3f") | {"ess": ".0f"}
_VALUES_IN_A_VIOLIN = 20_000


def labelled(section: Section, recording: Recording) -> Section:
    """With the data's origin on every figure and, if it is generated, on everything else too."""
    mark = " (generated match)" if recording.generated else ""
    items = []
    for item in section.items:
        if isinstance(item, Figure):
            draw = partial(figures.credited, item.draw, recording.source)
            item = replace(item, title=item.title + mark, draw=draw)
        elif isinstance(item, Table) and recording.generated:
            item = replace(item, title=item.title + mark, frame=item.frame.assign(data="generated"))
        items.append(item)
    headline = f"Generated match. {section.headline}" if mark and section.headline else ""
    return replace(
        section, title=section.title + mark, items=items, headline=headline or section.headline
    )


def preparation_section(tracking: Tracking) -> Section:
    recording = tracking.recording
    frames, (length, width) = recording.frames, recording.pitch
    periods = frames["period"].nunique()
    counts = dict(tracking.counts)
    remarks = list(recording.remarks)
    if "in_play" in frames:
        counts["Frames with the ball out of play"] = int((~frames["in_play"]).sum())
    else:
        remarks.append("The data do not say when the ball is in play, so every frame counts.")
    table = pd.DataFrame(counts.items(), columns=["what", "count"])
    return Section(
        "How the tracking was prepared",
        [
            f"The data are from {recording.source}: {' v '.join(recording.teams)}, {periods} "
            f"period{'s' * (periods > 1)} on a pitch of {length:g} by {width:g} m.",
            *remarks,
            *tracking.warnings,
            Table(
                "tracking_preparation",
                "What was read, filled and left out",
                table,
                formats={"count": ","},
            ),
        ],
        order=90,
    )


def mass_section(
    tracking: Tracking,
    masses: Masses,
    players: pd.DataFrame,
    shown: list[int],
    settings: MassSettings,
) -> Section:
    recording = tracking.recording
    measured = np.flatnonzero(~np.isnan(masses.log_mass).all(axis=1))
    heaviest = players.iloc[0]
    counted = "opponents" if settings.count == "opponents" else "all players, team-mates too"
    in_play = "in_play" in recording.frames and settings.in_play_only
    variants = (
        f"Log mass is log {settings.effect}, counting {counted}. Lambda is the effect of discs "
        "centred on the player, and kappa of discs that reach out to him; kappa says little about "
        "the crowd around him. The columns marked 'all' count team-mates too."
    )
    return Section(
        "Mass by position and player",
        [
            *_MEANING,
            *tracking.warnings,
            Table(
                "mass_by_position",
                "Mean log mass by position",
                by_position(tracking, masses),
                note=variants,
                formats=dict.fromkeys(["log_mass", *masses.effects], ".3f"),
                in_terminal=True,
            ),
            Figure(
                "mass_by_position",
                "Log mass by position",
                partial(figures.positions_figure, _samples_by_position(tracking, masses)),
                note="The spread over players and frames. A dot marks the mean.",
            ),
            Figure(
                "mass_by_player",
                "Log mass by player",
                partial(figures.players_figure, players.head(60), recording.teams),
                note="A dot marks the mean, and a line the middle half of the player's frames.",
            ),
            Table(
                "mass_by_player",
                "Mean mass by player",
                players,
                formats=dict.fromkeys(players.select_dtypes(float), ".3f") | {"frames": ","},
                page_rows=10,
            ),
            _over_time(tracking, masses, shown),
            _snapshot(tracking, masses, measured[len(measured) // 2]),
            Table(
                "player_mass",
                "Mass for every player and frame",
                by_frame(tracking, masses),
                note="Masses are empty in frames where someone on the pitch is untracked.",
                page_rows=0,
            ),
        ],
        order=10,
        headline=f"{heaviest['player']} ({heaviest['team']}) has the largest mean mass, "
        f"{heaviest['mass']:.2f}, where 1 is typical. That is over {len(measured):,} frames of "
        f"{' v '.join(recording.teams)}{' with the ball in play' * in_play}.",
    )


def _samples_by_position(tracking: Tracking, masses: Masses) -> dict[str, np.ndarray]:
    samples = {}
    for position in POSITIONS:
        values = masses.log_mass[:, tracking.recording.players["position"] == position].T
        values = values[~np.isnan(values)]
        if len(values):
            samples[position] = values[:: len(values) // _VALUES_IN_A_VIOLIN + 1].copy()
    return samples


def _over_time(tracking: Tracking, masses: Masses, shown: list[int]) -> Figure:
    frames, names = tracking.recording.frames, tracking.recording.players["player"]
    by_second = (
        pd.DataFrame(masses.log_mass[:, shown], columns=names[shown])
        .groupby([frames["period"], frames["time"] // 1])
        .mean()
    )
    series = by_second.melt(value_name="log_mass", ignore_index=False).reset_index()
    shots = pd.DataFrame(columns=["period", "time", "player"])
    if tracking.shots is not None:
        shooters = names[tracking.shots["player"]].to_numpy()
        shots = frames.iloc[tracking.shots["frame"]].assign(player=shooters)
    return Figure(
        "mass_over_time",
        "Log mass over time",
        partial(figures.time_figure, series, shots),
        note="Means for each second. The line breaks where there is no mass, as when the ball is "
        "dead. Choose the players with mass.show_players.",
    )


def _snapshot(tracking: Tracking, masses: Masses, frame: int) -> Figure:
    recording = tracking.recording
    x, y = recording.positions[frame].T
    players = recording.players.assign(x=x, y=y, mass=np.exp(masses.log_mass[frame])).dropna()
    minute, second = divmod(int(recording.frames["time"].iloc[frame]), 60)
    ball, towards = recording.ball[frame], "right" if tracking.direction[frame] > 0 else "left"
    return Figure(
        "mass_snapshot",
        f"The pitch at {minute}:{second:02} in period {recording.frames['period'].iloc[frame]}",
        partial(figures.snapshot_figure, players, ball, recording.pitch, recording.teams),
        note=f"A marker's area is in proportion to mass. {recording.teams[0]} attack to the "
        f"{towards}.",
    )


def regression_section(
    design: Design,
    posterior: Posterior,
    shown: list[str],
    pitch: Pitch,
    settings: RegressionSettings,
) -> Section:
    r_hat = posterior.convergence["largest_r_hat"].max()
    verdict = "agree" if r_hat < RHAT_LIMIT else "have NOT converged"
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
        f"The regression's chains {verdict}: the largest R-hat is {r_hat:.3f}, and the "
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
