"""The report's account of player mass."""

from functools import partial

import numpy as np
import pandas as pd

from pitchcast.pipeline.config.schema import Config
from pitchcast.pipeline.config.tracking import MassSettings
from pitchcast.pipeline.matches.clubs import canonical_club
from pitchcast.pipeline.report.content import Content, Figure, RunInfo, Section, Table
from pitchcast.pipeline.report.tracking import figures
from pitchcast.pipeline.report.tracking.recording import labelled
from pitchcast.pipeline.tracking.masses import Masses, by_frame, by_position, by_team
from pitchcast.pipeline.tracking.preparation import Tracking
from pitchcast.pipeline.tracking.recording import POSITIONS

_MEANING = (
    "Mass is the gravity-model measure after Tsuchida & Yadohisa (2017). It is high when opponents "
    "are packed around a player, and it is relative: in each frame the log masses sum to 0, so a "
    "mass of 1 is typical of the players on the pitch.",
    "It does not say who moved towards whom: a defender who closes in gains mass too. "
    "It is not a rating of quality, and it depends heavily on position. Parts of the method are "
    "our reconstruction, so this is not a replication of the paper.",
)
_VALUES_IN_A_VIOLIN = 20_000


def describe_mass(info: RunInfo, masses: Masses, tracking: Tracking) -> Content:
    sections = [
        _mass_section(tracking, masses, info.config.mass),
        Section("Team mass", [_team_mass(tracking, masses, info.config)], order=60),
    ]
    return Content([labelled(section, tracking.recording) for section in sections])


def _mass_section(tracking: Tracking, masses: Masses, settings: MassSettings) -> Section:
    players = masses.players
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
            _over_time(tracking, masses),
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


def _over_time(tracking: Tracking, masses: Masses) -> Figure:
    frames, names = tracking.recording.frames, tracking.recording.players["player"]
    by_second = (
        pd.DataFrame(masses.log_mass[:, masses.shown], columns=names[masses.shown])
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


def _team_mass(tracking: Tracking, masses: Masses, config: Config) -> Table | str:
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
    home, away = (canonical_club(team, config.matches.aliases) for team in recording.teams)
    row = {"date": pd.Timestamp(recording.date), "home_team": home, "away_team": away}
    if league := config.tracking.league:
        row = {"league": league} | row
    return Table(
        "team_mass",
        "Team mass, as match columns",
        pd.DataFrame([row | {"home_mass": first, "away_mass": second}]),
        note="The geometric mean over a team's players and frames. With equal numbers on the "
        "pitch, one team's is the reciprocal of the other's. To forecast with it, add "
        "tables/team_mass.csv to --matches, and 'mass' to features.last_match or features.recent.",
    )
