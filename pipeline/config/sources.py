"""The `matches:` section of the config."""

import re
import sys
from collections.abc import Iterable, Mapping
from os import PathLike, fspath
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    PlainSerializer,
    PlainValidator,
    ValidationError,
    field_validator,
)

from pitchcast.pipeline.config.base import Seasons, Settings
from pitchcast.pipeline.errors import InputError

Source = Literal[
    "premierleague", "fixturedownload", "football-data", "international", "embedded", "local"
]
DateOrder = Literal["day_first", "month_first"]

_OneOrMore = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
_Address = Annotated[str, Field(pattern=r"^https?://[^\s/]+\S*$")]
_Word = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$", max_length=60)]
_COLUMN = re.compile(
    r"league|season|date|score|status|neutral|round|group|extra_time|shootout(_winner)?"
    r"|country|team|opponent|venue|(home|away)_[a-z0-9_]+|p_(home|draw|away)"
    r"|(odds|closing)_(home|draw|away|over_2_5|under_2_5)"
)

ALL_LEAGUES = "all"
NAME_LENGTH = 100


def is_frame(value: object) -> bool:
    # Whoever made a frame has imported pandas. The config must not wait for it.
    return "pandas" in sys.modules and isinstance(value, sys.modules["pandas"].DataFrame)


def listed_files(given: Any) -> list[Any]:
    """A path, a DataFrame or several of either, as a list."""
    several = isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping)
    return list(given) if several and not is_frame(given) else [given]


def describe_file(file: Any) -> str:
    """A path as it is, and a DataFrame in a few words."""
    return f"a DataFrame of {len(file):,} rows" if is_frame(file) else file


def _path_or_frame(value: object) -> object:
    if isinstance(value, str | PathLike):
        return fspath(value)
    if not is_frame(value):
        raise ValueError(f"found {type(value).__name__}, but expected a path or a DataFrame")
    return value


def _league_name(value: object) -> str:
    # YAML reads a name such as 39 as a number.
    name = " ".join(str(value).split()) if type(value) is int or isinstance(value, str) else ""
    if not (0 < len(name) <= NAME_LENGTH and name.isprintable()):
        raise ValueError(
            f"expected a code such as E0, a name of up to {NAME_LENGTH} characters, a list or all"
        )
    return ALL_LEAGUES if name.casefold() == ALL_LEAGUES else name


League = Annotated[str, BeforeValidator(_league_name)]
File = Annotated[
    Any,
    PlainValidator(_path_or_frame, json_schema_input_type=str),
    PlainSerializer(describe_file, when_used="json"),
]


class MatchesSettings(Settings):
    """Where matches come from, and how they are read."""

    source: Annotated[list[Source], _OneOrMore, Field(min_length=1)] = Field(default=["embedded"])
    """One source or a list, which is joined: `premierleague`, `fixturedownload`, `football-data`,
    `international` (men's national teams), `embedded` (Premier League results that ship with
    pitchcast), or `local` (whatever was downloaded before, else the embedded results)."""

    files: Annotated[list[File], BeforeValidator(listed_files)] = Field(default=[])
    """Files, folders or glob patterns to read in place of `source`, and from Python also
    DataFrames. `--matches` sets this."""

    seasons: Seasons | None = None
    """The seasons to keep, such as `2006/07..2018/19` or `2017/18..`. By default, all that are on
    disk, and the last ten from a site."""

    columns: dict[str, str] = Field(default={})
    """What your files call our columns, such as `{home_team: Thuis, score: Uitslag}`. With
    `''`, no column is taken for ours."""

    aliases: dict[str, str] = Field(default={})
    """Further spellings of clubs, such as `{The Gunners: Arsenal}`."""

    date_order: DateOrder | None = None
    """How to read 01/02/2024 in a file where no other date settles it."""

    encoding: str | None = None
    """The encoding of your text files, such as `cp949`. By default it is detected."""

    offline: bool = False
    """Use only what is already downloaded. `--offline` sets this."""

    neighbours: bool = False
    """Also download the divisions above and below, so that promoted clubs have a history."""

    related: Annotated[list[League], _OneOrMore] = Field(default=[])
    """Further leagues to download, so that a cup's clubs are rated on their other matches too."""

    fixtures: bool = False
    """Also download football-data's list of the next few days' fixtures, with their odds. The
    other sites list coming fixtures with the season."""

    refresh_hours: float = Field(default=12, ge=0)
    """How old the download of a running season may be before it is fetched again."""

    requests_per_second: float = Field(default=4, ge=0.01)
    """The most requests sent in a second."""

    patience_seconds: float = Field(default=6, gt=0, le=3600)
    """How long to keep trying an address that fails or is silent. Twice this, once the site has
    answered."""

    fixturedownload_format: Literal["feed", "page"] = "feed"
    """Whether to take a season from fixturedownload's JSON feed or from its results page."""

    fixturedownload_club: str | None = None
    """Take only this club's results page from fixturedownload."""

    fixturedownload_names: dict[_Word, _Word] = Field(default={})
    """What fixturedownload's addresses call further leagues, such as `{F2: ligue-2}`."""

    premierleague_url: _Address = "https://sdp-prem-prod.premier-league-prod.pulselive.com/api"
    """The base address of premierleague.com's current API."""

    premierleague_old_url: _Address = "https://footballapi.pulselive.com/football"
    """The base address of its old API, which has the seasons before 2008/09."""

    fixturedownload_url: _Address = "https://fixturedownload.com"
    """The base address of fixturedownload.com."""

    football_data_url: _Address = "https://football-data.co.uk"
    """The base address of football-data.co.uk."""

    international_url: _Address = (
        "https://raw.githubusercontent.com/martj42/international_results/master"
    )
    """The folder that holds the international results.csv and shootouts.csv."""

    @classmethod
    def checked(cls, **values: object) -> Self:
        """Settings from the options of a command or a function, rather than from a config."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            lines = (
                f"{one['loc'][0]} is {one['input']!r}: {one['msg'].removeprefix('Value error, ')}"
                for one in error.errors()
            )
            raise InputError("\n".join(lines)) from error

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str | None) -> str | None:
        try:
            b"a".decode(encoding or "utf-8", errors="replace")
        except (LookupError, UnicodeError):
            raise ValueError(
                f"'{encoding}' is not an encoding. Try utf-8, cp1252, cp1250, cp949 or cp932"
            ) from None
        return encoding

    @field_validator("columns")
    @classmethod
    def _ours_first(cls, columns: dict[str, str]) -> dict[str, str]:
        for name in columns:
            if not _COLUMN.fullmatch(name):
                raise ValueError(
                    f"'{name}' is not a column of the match table. "
                    "Write our name first and yours second, as in {home_team: Thuis}"
                )
        return columns
