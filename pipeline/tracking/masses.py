"""A match's masses, and the tables made of them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pitchcast.models.mass import main_effects
from pitchcast.pipeline.config.tracking import MassSettings
from pitchcast.pipeline.errors import InputError, suggestion
from pitchcast.pipeline.tracking.preparation import Tracking
from pitchcast.pipeline.tracking.recording import POSITIONS, known

_SHOWN_BY_DEFAULT = 6


@dataclass(frozen=True)
class Masses:
    """A match's masses. The arrays are frames by players, with NaN wherever there is no mass."""

    log_mass: np.ndarray
    """The one of `effects` that the config chose."""
    effects: dict[str, np.ndarray]
    """`log_lambda` and `log_kappa` count opponents; with `_all`, they count everyone."""
    kept: np.ndarray
    """For each frame, whether it is analysed: by default, whether the ball is in play."""
    players: pd.DataFrame
    """The players who have a mass, heaviest first, indexed by their row in the recording."""
    shown: list[int]
    """The rows of the players whose figures are drawn."""


def measure(tracking: Tracking, settings: MassSettings) -> Masses:
    recording = tracking.recording
    kept = np.ones(len(recording.frames), dtype=bool)
    if settings.in_play_only and "in_play" in recording.frames:
        kept = recording.frames["in_play"].to_numpy(bool)
    measured = kept & tracking.complete
    if not measured.any():
        raise InputError(
            f"{recording.source} has the ball in play in no frame that shows every player. "
            "Set mass.in_play_only=false to use the other frames."
        )
    on_pitch = measured[:, None] & known(recording.positions)
    sides = recording.players["side"]
    effects = main_effects(
        recording.positions, sides, on_pitch=on_pitch, radius_m=settings.radius_m
    )
    chosen = f"log_{settings.effect}" + ("_all" if settings.count == "all" else "")
    log_mass = getattr(effects, chosen)
    players = _by_player(tracking, pd.DataFrame(log_mass))
    shown = _shown_players(players, settings.show_players)
    return Masses(log_mass, effects._asdict(), kept, players, shown)


def by_frame(tracking: Tracking, masses: Masses) -> pd.DataFrame:
    """A row for each tracked player in each analysed frame."""
    recording = tracking.recording
    frame, player = np.nonzero(masses.kept[:, None] & known(recording.positions))
    who = recording.players[["player", "team", "position"]].astype("category").iloc[player]
    values = {"log_mass": masses.log_mass, **masses.effects}
    return pd.DataFrame(
        {name: recording.frames[name].to_numpy()[frame] for name in ("period", "time")}
        | {name: column.array for name, column in who.items()}
        # Positions are good to a centimetre at best, and more digits would double the file.
        | {name: array[frame, player].round(6) for name, array in values.items()},
        copy=False,
    )


def by_position(tracking: Tracking, masses: Masses) -> pd.DataFrame:
    """Each effect's mean over all the frames of a position's players."""
    positions = tracking.recording.players["position"].to_numpy()
    measured = ~np.isnan(masses.log_mass).all(axis=0)
    values = {"log_mass": masses.log_mass, **masses.effects}
    return pd.DataFrame(
        {"position": position, "players": players.sum()}
        | {name: np.nanmean(array[:, players]) for name, array in values.items()}
        for position in POSITIONS
        if (players := measured & (positions == position)).any()
    )


def _by_player(tracking: Tracking, log_mass: pd.DataFrame) -> pd.DataFrame:
    table = tracking.recording.players[["player", "team", "position"]].assign(
        log_mass=log_mass.mean(),
        lower_quartile=log_mass.quantile(0.25),
        upper_quartile=log_mass.quantile(0.75),
        mass=np.exp(log_mass.mean()),
        frames=log_mass.count(),
    )
    if tracking.shots is not None:
        table["shots"] = np.bincount(tracking.shots["player"], minlength=len(table))
    if tracking.recording.players["position_estimated"].any():
        table["position_estimated"] = tracking.recording.players["position_estimated"]
    return table[table["frames"] > 0].sort_values("log_mass", ascending=False)


def by_team(tracking: Tracking, masses: Masses) -> tuple[float, float]:
    """The geometric mean mass of each side's players."""
    sides = tracking.recording.players["side"].to_numpy()
    first, second = (np.exp(np.nanmean(masses.log_mass[:, sides == side])) for side in (0, 1))
    return first, second


def _shown_players(players: pd.DataFrame, wanted: list[str]) -> list[int]:
    """Whose figures to draw. A surname will do if it is unique."""
    if not wanted:
        ranked = players.sort_values(list(players.filter(["shots", "log_mass"])), ascending=False)
        return list(ranked.index[:_SHOWN_BY_DEFAULT])
    names = players["player"].str.casefold()
    rows = []
    for name in wanted:
        exact = names == name.casefold()
        found = players.index[exact if exact.any() else names.str.endswith(f" {name.casefold()}")]
        if len(found) != 1:
            raise InputError(
                f"mass.show_players: '{name}' names {len(found)} of the players who have a mass. "
                + suggestion(name, players["player"][found] if len(found) else players["player"])
            )
        rows.append(found[0])
    return list(dict.fromkeys(rows))
