"""A provider's files as a recording, through kloppy."""

import warnings
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from kloppy import domain

from pitchcast.pipeline.config.tracking import TrackingSettings
from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.matches.clubs import tidy_name
from pitchcast.pipeline.tracking.providers import FORMATS, takes_many
from pitchcast.pipeline.tracking.recording import Pitch, Recording, untracked

# The first word found in a position's name decides, so wing-backs defend and wingers are midfield.
_POSITION_WORDS = {
    "Goalkeeper": "GK",
    "Back": "DF",
    "Defender": "DF",
    "Midfield": "MF",
    "Wing": "MF",
    "Forward": "FW",
    "Striker": "FW",
    "Attacker": "FW",
}


def read_provider(
    provider: str, files: Mapping[str, list[Path]], settings: TrackingSettings
) -> Recording:
    form = FORMATS[provider]
    inputs, remarks = _choose(provider, files)
    event_file = inputs.pop("event_data", None)
    pitch = Pitch(settings.pitch_length_m, settings.pitch_width_m)
    size = {"pitch_length": pitch.length, "pitch_width": pitch.width}
    options = {"coordinates": form.coordinates, **(size if form.takes_pitch_size else {})}
    dataset = _load(form.loader, inputs, **options)
    source = f"{form.credit} tracking"
    if not dataset.frames:
        raise InputError(f"kloppy found no frames in {_names(inputs)}. Check that it is whole.")

    metadata = dataset.metadata
    stated = metadata.pitch_dimensions
    if stated.pitch_length and stated.pitch_width and not stated.standardized:
        pitch = Pitch(float(stated.pitch_length), float(stated.pitch_width))
    frames = sorted(dataset.frames, key=lambda frame: (frame.period.id, frame.timestamp))
    players = list(dict.fromkeys(player for frame in frames for player in frame.players_data))
    positions, ball = _points(frames, players, source)
    low, high = np.array([(axis.min, axis.max) for axis in (stated.x_dim, stated.y_dim)]).T
    metres_per_unit = pitch.size / (high - low)
    downwards = metadata.coordinate_system.vertical_orientation.value == "top-to-bottom"
    # kloppy has already turned the y axis of Metrica's CSV, but still calls it downwards.
    if downwards and provider != "metrica":
        metres_per_unit[1] *= -1
    for points in (positions, ball):
        points -= (low + high) / 2
        points *= metres_per_unit

    events = None
    if event_file:
        loader = f"{form.loader.partition('.')[0]}.load_event"
        events = _events(
            _load(loader, {"event_data": event_file, "meta_data": inputs["meta_data"]})
        )
    return Recording(
        frames=_frame_table(frames),
        players=pd.DataFrame(map(_describe, players), columns=["id", "player", "side", "position"]),
        positions=positions,
        ball=ball,
        teams=(str(metadata.teams[0].name), str(metadata.teams[1].name)),
        pitch=pitch,
        source=source,
        date=pd.Timestamp(metadata.date).date() if metadata.date else None,
        events=events,
        remarks=[f"The files were read by kloppy as {provider} data: {_names(inputs)}.", *remarks],
    )


def _choose(provider: str, files: Mapping[str, list[Path]]) -> tuple[dict[str, Any], list[str]]:
    """kloppy's arguments, and remarks on any file passed over."""
    files = dict(files)
    if provider == "secondspectrum" and len(files["meta_data"]) == 2:
        # The players' names come in a JSON file beside the XML.
        *files["additional_meta_data"], xml = sorted(files["meta_data"], key=lambda f: f.suffix)
        files["meta_data"] = [xml]
    inputs: dict[str, Any] = {}
    remarks = []
    for role, candidates in files.items():
        largest = max(candidates, key=lambda file: file.stat().st_size)
        inputs[role] = candidates if takes_many(role) else largest
        if takes_many(role) or len(candidates) == 1:
            continue
        found = _names({role: candidates})
        if role != "raw_data":
            raise InputError(
                f"In {largest.parent}, {found} could each be the {role}. Keep one match in the "
                f"folder, or choose with tracking.files.{role}."
            )
        remarks.append(
            f"Several files hold positions: {found}. Only the largest was read; "
            "tracking.files.raw_data picks another."
        )
    return inputs, remarks


def _names(inputs: Mapping[str, Path | list[Path]]) -> str:
    names = [file.name for value in inputs.values() for file in np.atleast_1d(np.array(value))]
    return ", ".join(names[:6]) + (f" and {len(names) - 6} more" if len(names) > 6 else "")


def _load(loader: str, inputs: Mapping[str, Any], **options: object) -> Any:
    module, function = loader.split(".")
    try:
        with warnings.catch_warnings():
            # The direction of play is read off the players later.
            warnings.filterwarnings("ignore", "Could not determine orientation")
            return getattr(import_module(f"kloppy.{module}"), function)(**inputs, **options)
    except Exception as error:  # Its parsers let through whatever a damaged file causes.
        raise InputError(
            f"kloppy could not read {_names(inputs)} as {module} data ({type(error).__name__}: "
            f"{str(error)[:300]}). Check that the files are whole and from one match, or set "
            "tracking.provider and tracking.files."
        ) from error


def _points(
    frames: list[domain.Frame], players: list[domain.Player], source: str
) -> tuple[np.ndarray, np.ndarray]:
    column = {player.player_id: number for number, player in enumerate(players)}
    positions = untracked(len(frames), len(players), source)
    ball = np.full((len(frames), 2), np.nan)
    for row, frame in enumerate(frames):
        for player, data in frame.players_data.items():
            if point := data.coordinates:
                positions[row, column[player.player_id]] = point.x, point.y
        if point := frame.ball_coordinates:
            ball[row] = point.x, point.y
    return positions, ball


def _frame_table(frames: list[domain.Frame]) -> pd.DataFrame:
    table = pd.DataFrame(
        {
            "period": [frame.period.id for frame in frames],
            "time": [frame.timestamp.total_seconds() for frame in frames],
        }
    )
    if any(frame.ball_state for frame in frames):
        table["in_play"] = [frame.ball_state != domain.BallState.DEAD for frame in frames]
    return table


def _describe(player: domain.Player) -> tuple[str, str, int, str]:
    name = str(player.starting_position)
    position = next((group for word, group in _POSITION_WORDS.items() if word in name), "")
    side = int(player.team.ground != domain.Ground.HOME)
    return (
        str(player.player_id),
        tidy_name(player.full_name) or str(player.player_id),
        side,
        position,
    )


def _events(dataset: domain.EventDataset) -> pd.DataFrame:
    """Shots and dismissals. These providers track the ball, so events need no places."""
    dismissals = (domain.CardType.RED, domain.CardType.SECOND_YELLOW)
    rows = [
        (event.period.id, event.timestamp.total_seconds(), str(event.player.player_id), kind)
        for kind, events in (
            ("shot", dataset.find_all("shot")),
            ("red_card", [e for e in dataset.find_all("card") if e.card_type in dismissals]),
        )
        for event in events
        if event.player
    ]
    table = pd.DataFrame(rows, columns=["period", "time", "player", "kind"])
    return table.assign(team="", x=np.nan, y=np.nan, attacking=False)
