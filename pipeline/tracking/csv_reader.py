"""Plain tables of positions and of events."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from pitchcast.pipeline.config.tracking import TrackingSettings
from pitchcast.pipeline.errors import InputError, suggestion
from pitchcast.pipeline.sources.headers import column_key
from pitchcast.pipeline.tracking.columns import NamedColumns, read_columns
from pitchcast.pipeline.tracking.lineups import periods_from_ends
from pitchcast.pipeline.tracking.recording import Pitch, Recording, known, untracked

_METRES = {"m": 1, "cm": 0.01, "yd": 0.9144, "ft": 0.3048}
_WHOLE_PITCH = {"fraction": 1, "percent": 100}
_SPADL_PITCH = Pitch(105, 68)
_LONGEST_SECONDS = 4 * 3600
_MOST_EVENTS = 100_000
_OFFICIALS = {"ref", "referee", "referees", "official", "officials"}
_DISMISSALS = {"red", "redcard", "secondyellow", "secondyellowcard", "sentoff", "sendingoff"}
_IN_PLAY = {
    **dict.fromkeys(["1", "true", "yes", "alive"], 1.0),
    **dict.fromkeys(["0", "false", "no", "dead"], 0.0),
    "": np.nan,
}
_POSITIONS = {
    word: position
    for position, words in {
        "GK": "gk g goalkeeper keeper",
        "DF": "df d def defender cb lcb rcb lb rb lwb rwb",
        "MF": "mf m mid midfielder dm cdm cm am cam lm rm lw rw",
        "FW": "fw f fwd forward attacker striker st cf",
    }.items()
    for word in words.split()
}


class FileAxes(NamedTuple):
    """The coordinates of a table of positions, which a table of events may share."""

    unit: str
    centre: np.ndarray
    """The centre spot, in metres from the file's own origin."""


def read_positions(path: Path, settings: TrackingSettings) -> tuple[Recording, FileAxes]:
    table = read_columns(path)
    table.require("time", "player", "team", "x", "y")
    rows = _rows(table, settings.frames_per_second or 1)
    is_ball = _ball_rows(rows)
    is_official = _is_any(rows["team"], _OFFICIALS) | _is_any(rows["player"], _OFFICIALS)
    is_player = ~is_ball & ~is_official
    for name in ("player", "team"):
        table.refuse(name, is_player & (rows[name] == ""), "a name, or 'ball' for the ball")
    teams, home_is_first = _teams(rows["team"][is_player], path, settings)

    who = rows.loc[is_player, ["team", "id", "player", "position"]]
    by_player = who.groupby(["team", "id"], observed=True)
    players = by_player.first().reset_index().astype(str)
    # The ball is the last track, and officials are on none.
    track = np.where(is_ball, len(players), -1)
    track[is_player] = by_player.ngroup()
    del who, by_player  # A whole match has millions of rows, and a grouping several arrays of them.
    frames, frame = _frames(rows)
    points = untracked(len(frames), len(players) + 1, path.name)
    placed = ~is_official & rows["x"].notna().to_numpy() & rows["y"].notna().to_numpy()
    _place(points, (frame * points.shape[1] + track)[placed], rows, placed, table)

    pitch = Pitch(settings.pitch_length_m, settings.pitch_width_m)
    unit = settings.unit or table.unit or "m"
    points *= _metres_per_unit(pitch, unit)
    origins = {"centre": np.zeros(2), "corner": pitch.size / 2}
    likeliest = min(origins, key=lambda name: pitch.share_off(points - origins[name]))
    origin = settings.origin or likeliest
    points -= origins[origin]
    remarks = [f"Positions were read in {unit}, from the {origin} of the pitch."]
    for count, what in (
        (is_official.sum(), "rows of officials were left out"),
        ((~is_official & ~placed).sum(), "rows have no position"),
        (placed.sum() - known(points).sum(), "repeated rows were read once"),
    ):
        remarks += [f"{count:,} {what}."] * bool(count)

    sides = (players["team"] == teams[1]).to_numpy(int)
    if "period" not in table:
        frames["period"] = periods_from_ends(points[:, :-1], sides, frames["time"].to_numpy())
        remarks.append("There is no period column, so a period ends when the teams change ends.")
    in_play = frames.pop("in_play")
    if in_play.notna().any():
        frames["in_play"] = in_play.ffill().fillna(1).astype(bool)
        if unstated := in_play.isna().sum():
            remarks.append(f"{unstated:,} frames take in_play from the frame before.")
    roles = players["position"].fillna("").map(column_key).map(_POSITIONS).fillna("")
    recording = Recording(
        frames=frames,
        players=players[["id", "player"]].assign(side=sides, position=roles),
        positions=points[:, :-1],
        ball=points[:, -1],
        teams=teams,
        pitch=pitch,
        source=path.name,
        home_is_first=home_is_first,
        remarks=remarks,
        unit_is_assumed=not (settings.unit or table.unit),
        seconds_are_assumed=settings.frames_per_second is None,
    )
    return recording, FileAxes(unit, origins[origin])


def with_events(
    recording: Recording, path: Path, settings: TrackingSettings, axes: FileAxes | None
) -> Recording:
    """`axes` is from `read_positions`. Without it, shared axes are metres from the centre."""
    table = read_columns(path)
    table.require("time")
    if "type" not in table:
        table.require("time", "x", "y")
    if len(table.cells) > _MOST_EVENTS:
        raise InputError(
            f"{path} has {len(table.cells):,} rows, and the limit is {_MOST_EVENTS:,} events. "
            "Give the events of one match."
        )
    is_spadl = {"startx", "timeseconds"} <= set(map(column_key, table.header))
    attacking = (settings.event_axes or ("attacking" if is_spadl else "tracking")) == "attacking"
    pitch, remarks = recording.pitch, [f"Events are from {path.name}."]
    places = np.column_stack([table.numbers("x"), table.numbers("y")])
    if attacking:
        places = (places / _SPADL_PITCH.size - 0.5) * pitch.size
    elif axes is not None:
        places = places * _metres_per_unit(pitch, table.unit or axes.unit) - axes.centre
    if pitch.share_off(places) > 0.05:
        places[:] = np.nan
        remarks.append(
            "Their places do not fit the pitch and were not used: see tracking.event_axes."
        )

    time = _time(table)
    player = table.names("player").astype(str)
    kind, result = (
        pd.Series(map(column_key, table.names(name)), dtype=str) for name in ("type", "result")
    )
    shot = kind.str.contains("^shot|shots?$").to_numpy(copy=True)
    # Some files log a goal instead of its shot, and others as well as it.
    for goal in np.flatnonzero(kind == "goal"):
        shot[goal] = not (shot & (player == player[goal]) & (abs(time - time[goal]) < 5)).any()
    dismissal = kind.isin(_DISMISSALS) | result.isin(_DISMISSALS)
    events = pd.DataFrame(
        {
            "period": table.numbers("period"),
            "time": time,
            "player": player,
            "team": table.names("team").astype(str),
            "kind": np.select([shot, dismissal], ["shot", "red_card"], ""),
            "x": places[:, 0],
            "y": places[:, 1],
            "attacking": attacking,
        }
    )
    return replace(recording, events=events, remarks=recording.remarks + remarks)


def _rows(table: NamedColumns, frames_per_second: float) -> pd.DataFrame:
    period = table.numbers("period") if "period" in table else np.ones(len(table.cells))
    table.refuse("period", ~np.isin(period, range(1, 6)), "1 or 2, or up to 5 after extra time")
    names, position = table.names("player"), pd.Series(table.names("position"))
    rows = pd.DataFrame(
        {
            "period": period.astype(int),
            "time": _time(table, frames_per_second),
            "id": table.names("player_id") if "player_id" in table else names,
            "player": names,
            "team": table.names("team"),
            "position": position.mask(position == ""),
            "in_play": table.choices("in_play", _IN_PLAY, "1 or 0, true or false, alive or dead"),
            "x": table.numbers("x"),
            "y": table.numbers("y"),
        },
        copy=False,
    )
    table.refuse(
        "time",
        rows["time"] - rows["time"].min() > _LONGEST_SECONDS,
        "seconds within one match, not milliseconds or frame numbers. For those, set "
        "tracking.frames_per_second",
    )
    return rows


def _frames(rows: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """Each distinct period and time, in order, and each row's place among them."""
    by_frame = rows.groupby(["period", "time"])
    return by_frame["in_play"].min().reset_index(), by_frame.ngroup().to_numpy()


def _place(
    points: np.ndarray,
    slots: np.ndarray,
    rows: pd.DataFrame,
    placed: np.ndarray,
    table: NamedColumns,
) -> None:
    """Write the `placed` rows into `points`. A slot counts through frames and tracks."""
    overwritten = np.zeros(len(rows), dtype=bool)
    for name, axis in zip("xy", points.reshape(-1, 2).T, strict=True):
        values = rows[name].to_numpy()[placed]
        axis[slots] = values
        overwritten[placed] |= axis[slots] != values
    table.refuse(
        "player",
        overwritten,
        "one position for each player and time, but a later row gives another. If the clock "
        "restarts at half-time, add a 'period' column",
    )


def _time(table: NamedColumns, frames_per_second: float = 1) -> np.ndarray:
    time = table.numbers("time")
    table.refuse("time", ~(np.abs(time) < 1e10), "seconds or mm:ss")
    return (time / frames_per_second).round(6)


def _ball_rows(rows: pd.DataFrame) -> np.ndarray:
    """Ball is also a surname, so one with a team counts only when there is no other."""
    named = _is_any(rows["player"], {"ball"})
    teamless = _is_any(rows["team"], {"ball"}) | (named & _is_any(rows["team"], {""}))
    return teamless if teamless.any() else named


def _is_any(names: pd.Series, words: set[str]) -> np.ndarray:
    return names.cat.categories.str.casefold().isin(words)[names.cat.codes]


def _metres_per_unit(pitch: Pitch, unit: str) -> np.ndarray | float:
    if unit in _WHOLE_PITCH:
        return pitch.size / _WHOLE_PITCH[unit]
    return _METRES[unit]


def _teams(
    names: pd.Series, path: Path, settings: TrackingSettings
) -> tuple[tuple[str, str], bool]:
    """The two teams, and whether the first is known to be at home."""
    teams = sorted(names.unique())
    if len(teams) != 2:
        raise InputError(
            f"{path} must have players of two teams, but has {len(teams)}: "
            f"{', '.join(teams[:6]) or 'no rows of players'}. Spell each team one way, and give "
            "the ball the team or name 'ball', and officials 'referee'."
        )
    keys = [team.casefold() for team in teams]
    home = "home" if "home" in keys else (settings.home_team or "").strip().casefold()
    if settings.home_team and home not in keys:
        raise InputError(
            f"tracking.home_team: {path} has no team '{settings.home_team}'. "
            + suggestion(settings.home_team, teams)
        )
    first, second = teams[::-1] if home == keys[1] else teams
    return (first, second), home in keys
