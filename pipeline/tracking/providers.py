"""The formats that kloppy reads, and which file of a folder is which."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from kloppy.io import open_as_file

from pitchcast.pipeline.config.tracking import TrackingSettings
from pitchcast.pipeline.errors import InputError, suggestion

MAX_FILES = 1000
_OPENING_BYTES = 100_000


@dataclass(frozen=True)
class Format:
    """`required` and `optional` map kloppy's arguments to a pattern near the start of the file."""

    credit: str
    loader: str
    coordinates: str
    required: Mapping[str, str]
    optional: Mapping[str, str] = field(default_factory=dict)
    takes_pitch_size: bool = False

    @property
    def roles(self) -> dict[str, str]:
        return {**self.required, **self.optional}


# Each format keeps its own coordinates: kloppy's conversions are slow, and not linear.
FORMATS = {
    "sportec": Format(
        "Deutsche Fußball Liga (DFL)",
        "sportec.load_tracking",
        "sportec",
        {"meta_data": r"<MatchInformation", "raw_data": r"<FrameSet "},
        {"event_data": r"<Event [^>]*EventTime="},
    ),
    "skillcorner": Format(
        "SkillCorner",
        "skillcorner.load",
        "skillcorner",
        {"meta_data": r'"home_team_kit"', "raw_data": r'"possession":\s*\{[^}]*"group"'},
    ),
    "tracab": Format(
        "Tracab",
        "tracab.load",
        "tracab",
        {
            "meta_data": r'<(Tracab|Opta)MetaData|(?s:\A(?!.*"FrameData").*PitchLongSide)',
            "raw_data": r'\A\d+:-?\d+,\d+,-?\d+,|"FrameData"',
        },
    ),
    "metrica": Format(
        "Metrica Sports",
        "metrica.load_tracking_csv",
        "metrica",
        {"home_data": r"\A,,,Home,", "away_data": r"\A,,,Away,"},
    ),
    "metrica_epts": Format(
        "Metrica Sports",
        "metrica.load_tracking_epts",
        "metrica",
        {"meta_data": r"FIFADataTransferFormatEPTS", "raw_data": r"\A\d+:(-?\d\.\d+|NaN),"},
        {"event_data": r'"subtypes"'},
    ),
    "secondspectrum": Format(
        "Second Spectrum",
        "secondspectrum.load",
        "secondspectrum",
        {"meta_data": r'<MetaData sVersion|"startFrameClock"', "raw_data": r'"frameIdx"'},
    ),
    "statsperform": Format(
        "Stats Perform",
        "statsperform.load_tracking",
        "sportvu",
        {"ma1_data": r"matchInfo", "ma25_data": r"\A\d+;\d+,\d+,\d+:"},
        takes_pitch_size=True,
    ),
    "pff": Format(
        "PFF FC",
        "pff.load_tracking",
        "pff",
        {
            "meta_data": r'"awayTeamKit"',
            "roster_meta_data": r'"positionGroupType"',
            "raw_data": r'"periodElapsedTime"',
        },
    ),
    "hawkeye": Format(
        "Hawk-Eye",
        "hawkeye.load",
        "hawkeye",
        {"ball_feeds": r"\.samples\.ball", "player_centroid_feeds": r"\.samples\.centroids"},
        {"meta_data": r"(?i:\bkickOffTime\W+dateTime)"},
        takes_pitch_size=True,
    ),
    "signality": Format(
        "Signality",
        "signality.load",
        "signality",
        {
            "meta_data": r'"team_home_lineup"',
            "raw_data_feeds": r'"utc_time"',
            "venue_information": r'"pitch_size"',
        },
    ),
}


def takes_many(role: str) -> bool:
    return role.endswith("_feeds")


def find_files(path: Path, settings: TrackingSettings) -> tuple[str, dict[str, list[Path]]]:
    """The provider, and the files that could fill each of its roles. `csv` has no roles.

    `path` is the match's folder, or one of its files, which is then preferred for its role.
    """
    folder = path if path.is_dir() else path.parent
    named = None if path.is_dir() else {path: _opening(path)}
    if settings.provider == "csv" or (
        named and not settings.provider and not any(_fill(form, named) for form in FORMATS.values())
    ):
        return "csv", {}
    openings = {file: _opening(file) for file in files_in(folder)}
    provider = settings.provider or _likeliest_provider(openings, named)
    if provider == "csv":
        return provider, {}
    form = FORMATS[provider]
    files = _fill(form, openings) | _fill(form, named or {})
    for role, pattern in settings.files.items():
        if role not in form.roles:
            raise InputError(
                f"tracking.files: {provider} has no '{role}'. {suggestion(role, form.roles)}"
            )
        files[role] = [file for file in openings if file.name == pattern or file.match(pattern)]
        if not files[role]:
            raise InputError(f"tracking.files.{role}: no file in {folder} matches '{pattern}'.")
    for role in form.required:
        if role not in files:
            raise InputError(
                f"{folder} looks like {provider} data, but no file in it looks like its {role}. "
                f"Add that file, or name it with tracking.files.{role}."
            )
    return provider, files


def files_in(folder: Path) -> list[Path]:
    files = sorted(file for file in folder.glob("[!.]*") if file.is_file())
    if len(files) > MAX_FILES:
        raise InputError(
            f"{folder} holds {len(files):,} files, and the limit is {MAX_FILES:,}. "
            "Put one match's files in a folder of their own."
        )
    return files


def _likeliest_provider(openings: Mapping[Path, str], named: Mapping[Path, str] | None) -> str:
    shares = {
        provider: len(_fill(form, openings).keys() & form.required) / len(form.required)
        for provider, form in FORMATS.items()
        if _fill(form, named or openings).keys() & form.required
    }
    return max(shares, key=shares.__getitem__, default="csv")


def _fill(form: Format, openings: Mapping[Path, str]) -> dict[str, list[Path]]:
    """Hawk-Eye's feeds open alike, so a pattern may match a file's name instead."""
    found = {
        role: [
            file
            for file, opening in openings.items()
            if re.search(pattern, opening) or re.search(pattern, file.name)
        ]
        for role, pattern in form.roles.items()
    }
    return {role: files for role, files in found.items() if files}


def _opening(path: Path) -> str:
    try:
        with path.open("rb") as file, open_as_file(file) as content:
            return content.read(_OPENING_BYTES).decode("utf-8-sig", errors="replace")
    except (OSError, EOFError) as error:
        raise InputError(f"{path} cannot be read: {error}. Replace or remove it.") from error
