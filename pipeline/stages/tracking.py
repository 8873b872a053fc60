"""The stages `tracking`, `mass` and `regression`."""

import logging
from importlib.metadata import version
from importlib.util import find_spec

import pandas as pd

from pitchcast.models.mass.diagnostics import RHAT_LIMIT
from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.execution.cache import digest
from pitchcast.pipeline.matches.clubs import canonical_club
from pitchcast.pipeline.report.content import Section, Table
from pitchcast.pipeline.stages.context import Run
from pitchcast.pipeline.tracking import sections
from pitchcast.pipeline.tracking.covariates import build_design
from pitchcast.pipeline.tracking.masses import Masses, by_player, by_team, measure, shown_players
from pitchcast.pipeline.tracking.preparation import Tracking
from pitchcast.pipeline.tracking.regression import Posterior, fit_posterior

logger = logging.getLogger(__name__)

_EXTRA = ("kloppy", "arviz", "mplsoccer")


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
    run.facts |= {"source": tracking.recording.source, "data_hash": data_hash}
    _publish(run, tracking, sections.preparation_section(tracking))
    return tracking


def measure_mass(run: Run, tracking: Tracking) -> Masses:
    settings = run.config.mass
    masses = measure(tracking, settings)
    players = by_player(tracking, masses)
    shown = shown_players(players, settings.show_players)
    _publish(run, tracking, sections.mass_section(tracking, masses, players, shown, settings))
    _publish(run, tracking, Section("Team mass", [_team_mass(run, tracking, masses)], order=60))
    return masses


def explain_mass(run: Run, tracking: Tracking, mass: Masses) -> Posterior:
    settings = run.config.regression
    design = build_design(tracking, mass.log_mass, settings)
    posterior = run.cache.call(fit_posterior, design, settings, run.config.seed)
    if not (posterior.convergence["largest_r_hat"] < RHAT_LIMIT).all():
        logger.warning(f"R-hat is not below {RHAT_LIMIT}. Raise regression.sweeps.")
    players = by_player(tracking, mass)
    shown = list(players["player"][shown_players(players, run.config.mass.show_players)])
    pitch = tracking.recording.pitch
    _publish(run, tracking, sections.regression_section(design, posterior, shown, pitch, settings))
    return posterior


def _publish(run: Run, tracking: Tracking, section: Section) -> None:
    run.sections.append(sections.labelled(section, tracking.recording))


def _team_mass(run: Run, tracking: Tracking, masses: Masses) -> Table | str:
    """A row in the shape of the match table, or what is missing for one."""
    recording = tracking.recording
    first, second = by_team(tracking, masses)
    known = {"tracking.date": recording.date, "tracking.home_team": recording.home_is_first}
    if unknown := [setting for setting, value in known.items() if not value]:
        advice = f" To export them as match columns, set {' and '.join(unknown)}."
        return (
            f"The players of {recording.teams[0]} have a mean mass of {first:.3f}, and those of "
            f"{recording.teams[1]} {second:.3f}." + ("" if recording.generated else advice)
        )
    home, away = (canonical_club(team, run.config.matches.aliases) for team in recording.teams)
    row = {"date": pd.Timestamp(recording.date), "home_team": home, "away_team": away}
    if league := run.config.tracking.league:
        row = {"league": league} | row
    return Table(
        "team_mass",
        "Team mass, as match columns",
        pd.DataFrame([row | {"home_mass": first, "away_mass": second}]),
        note="The geometric mean over a team's players and frames. With equal numbers on the "
        "pitch, one team's is the reciprocal of the other's. To forecast with it, add "
        "tables/team_mass.csv to --matches, and 'mass' to features.last_match or features.recent.",
    )
