"""From the config's `tracking` section to a prepared match."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path

from pitchcast.pipeline.config.tracking import TrackingSettings
from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.matches.clubs import tidy_name
from pitchcast.pipeline.sources.limits import Limit
from pitchcast.pipeline.tracking.columns import column_names
from pitchcast.pipeline.tracking.csv_reader import read_positions, with_events
from pitchcast.pipeline.tracking.generated import generate_match
from pitchcast.pipeline.tracking.kloppy_reader import read_provider
from pitchcast.pipeline.tracking.preparation import Tracking, prepare
from pitchcast.pipeline.tracking.providers import FORMATS, files_in, find_files
from pitchcast.pipeline.tracking.recording import Recording

FILE_BYTES = Limit(4_000_000_000, "bytes in a tracking file", "Give one match.")


@dataclass(frozen=True)
class MatchFiles:
    provider: str
    by_role: dict[str, list[Path]]
    """By kloppy's argument names, or `positions` and `events` for plain tables."""

    def fingerprints(self) -> list[tuple[str, str, str]]:
        """Each file's role, name and content hash."""
        fingerprints = []
        for role, paths in self.by_role.items():
            for path in paths:
                FILE_BYTES.check(path.stat().st_size, path)
                try:
                    with path.open("rb") as file:
                        content = hashlib.file_digest(file, "sha256").hexdigest()
                except OSError as error:
                    raise InputError(f"{path} cannot be read: {error.strerror}.") from error
                fingerprints.append((role, path.name, content))
        return fingerprints


def locate(settings: TrackingSettings) -> MatchFiles:
    path, events = settings.path, settings.events
    if path is None:
        if events or settings.files or settings.provider:
            raise InputError("The tracking section describes files, so it needs tracking.path too.")
        return MatchFiles("generated", {})
    if not (path.is_dir() or path.is_file()):
        raise InputError(f"tracking.path: there is no file or folder {path}.")
    if events and not events.is_file():
        raise InputError(f"tracking.events: there is no file {events}.")
    provider, by_role = find_files(path, settings)
    tables = {
        file: column_names(file)
        for file in (files_in(path) if path.is_dir() else [])
        if file.suffix.lower() in {".csv", ".tsv"} and not (events and file.samefile(events))
    }
    if provider == "csv":
        by_role["positions"] = [_positions_file(path, tables) if path.is_dir() else path]
        tables.pop(by_role["positions"][0], None)
    found = [events] if events else [f for f, names in tables.items() if {"time", "type"} <= names]
    if len(found) > 1:
        raise InputError(
            f"{path} has several files of events: {', '.join(file.name for file in found[:6])}. "
            "Choose one with tracking.events."
        )
    return MatchFiles(provider, by_role | ({"events": found} if found else {}))


def load(files: MatchFiles, settings: TrackingSettings, seed: int) -> Tracking:
    if files.provider == "generated":
        return prepare(generate_match(seed=seed), settings)
    by_role, axes = dict(files.by_role), None
    events = by_role.pop("events", None)
    if files.provider == "csv":
        recording, axes = read_positions(by_role["positions"][0], settings)
    else:
        recording = read_provider(files.provider, by_role, settings)
    if events:
        recording = with_events(recording, events[0], settings, axes)
    return prepare(_as_configured(recording, settings), settings)


def _positions_file(folder: Path, tables: dict[Path, set[str]]) -> Path:
    fitting = [file for file, names in tables.items() if {"time", "team", "x", "y"} <= names]
    # Events can have all those columns too, and then their type tells them apart.
    found = [file for file in fitting if "type" not in tables[file]] or fitting
    if len(found) > 1:
        raise InputError(
            f"{folder} has several files of positions: {', '.join(f.name for f in found[:6])}. "
            "Set tracking.path to one that holds the whole match."
        )
    if not found:
        raise InputError(
            f"{folder} has no tracking data that can be recognised. Expected a CSV with time, "
            f"player, team, x and y, or the files of one of: {', '.join(sorted(FORMATS))}. For "
            "files that are there but not recognised, set tracking.provider and tracking.files."
        )
    return found[0]


def _as_configured(recording: Recording, settings: TrackingSettings) -> Recording:
    """With the config's date and club names, where it gives them."""
    names = (settings.home_team, settings.away_team) if recording.home_is_first else (None, None)
    home, away = (tidy_name(new or old) for new, old in zip(names, recording.teams, strict=True))
    if settings.home_team and home == recording.teams[1]:
        raise InputError(f"tracking.home_team is '{home}', but the files say that they are away.")
    if home == away:
        home, away = f"{home} (home)", f"{away} (away)"
    events = recording.events
    if events is not None:
        renamed = {recording.teams[0].casefold(): home, recording.teams[1].casefold(): away}
        events = events.assign(team=events["team"].str.casefold().replace(renamed))
    return replace(
        recording, teams=(home, away), events=events, date=settings.date or recording.date
    )
