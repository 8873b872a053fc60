"""What every section of the config is built from."""

import re
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictInt,
    WithJsonSchema,
    model_validator,
)

_SEASON = re.compile(r"(\d{4})(?:[/-](\d{2}|\d{4}))?")


class Settings(BaseModel):
    """A section of the config. A field's docstring is its entry in the config reference."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, use_attribute_docstrings=True, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _null_means_default(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {k: v for k, v in given.items() if v is not None or k not in cls.model_fields}


def start_year(season: str) -> int:
    """The year in which `2018/19` or `2018` starts."""
    parts = _SEASON.fullmatch(season.strip())
    if not parts or (parts[2] and int(parts[2]) % 100 != (int(parts[1]) + 1) % 100):
        raise ValueError(f"'{season}' is not a season. Write 2018/19, or 2018 for a calendar year")
    return int(parts[1])


@dataclass(frozen=True)
class SeasonSpan:
    """Seasons by starting year, both ends included. An open end is None."""

    first: int | None
    last: int | None

    @classmethod
    def parse(cls, text: str) -> "SeasonSpan":
        """Read `2018/19`, `2006/07..2018/19`, `2017/18..` or `..2016/17`."""
        first, dots, last = (part.strip() for part in text.partition(".."))
        if not dots:
            return cls(start_year(first), start_year(first))
        years = [start_year(end) if end else None for end in (first, last)]
        if first and last and start_year(first) > start_year(last):
            raise ValueError(f"'{text}' runs backwards. Write {last}..{first}")
        return cls(*years)

    def __contains__(self, season: str) -> bool:
        return (self.first or 0) <= start_year(season) <= (self.last or 9999)


def _checked_span(text: str) -> str:
    SeasonSpan.parse(text)
    return text


Seasons = Annotated[
    str,
    # YAML reads a calendar-year season as a number.
    BeforeValidator(lambda value: str(value) if type(value) is int else value),
    AfterValidator(_checked_span),
]
"""The text of a `SeasonSpan`."""

Count = Annotated[StrictInt, Field(ge=1)]
Names = Annotated[
    list[str], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
]


def _name_or_object(given: Any) -> Any:
    if isinstance(given, bool | int | float | list | dict):
        raise ValueError(f"found {given!r}, but expected a name such as my_file.py:name")
    return given


Named = Annotated[Any, AfterValidator(_name_or_object), WithJsonSchema({"type": "string"})]
"""The name of a model or function, or from Python the object itself."""
