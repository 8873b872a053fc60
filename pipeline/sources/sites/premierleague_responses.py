"""What premierleague.com's two APIs send, reduced to matches and statistics.

Both write ids as text, integers or floats. All become integers here, which is what the old API
accepts back and is safe in an address or a file name.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime
from typing import Annotated, Any, Literal, TypeVar
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError
from pydantic.alias_generators import to_camel

from pitchcast.pipeline.sources.sites.download import BadResponseError

T = TypeVar("T")
Id = Annotated[int, Field(ge=0, lt=10**12)]
Statistics = dict[str, float]
"""By column of the match table."""

# Our name, then the current API's and the old one's.
_KEYS = {
    "possession": ("possessionPercentage", "possession_percentage"),
    "shots_on_target": ("ontargetScoringAtt", "ontarget_scoring_att"),
    "shots": ("totalScoringAtt", "total_scoring_att"),
    "touches": ("touches", "touches"),
    "passes": ("totalPass", "total_pass"),
    "tackles": ("totalTackle", "total_tackle"),
    "clearances": ("totalClearance", "total_clearance"),
    "corners": ("cornerTaken", "corner_taken"),
    "xg": ("expectedGoals", ""),
    "red_cards": ("totalRedCard", "total_red_card"),
}
_NEVER_ZERO = {"possession", "touches", "passes", "xg"}


@dataclass(frozen=True)
class Match:
    id: int
    day: date | None
    home_team: str
    away_team: str
    goals: tuple[int, int] | None
    """Only of a finished match: the APIs also give 0-0 to postponed and imminent ones."""


class _Wire(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, defer_build=True)


class _Team(_Wire):
    name: str
    score: int | None = None


class _Match(_Wire):
    match_id: Id
    kickoff: datetime | None = None
    period: str
    result_type: str = "NormalResult"
    home_team: _Team
    away_team: _Team


class _Cursor(_Wire):
    next: str | None = Field(default=None, alias="_next")


class _Page(_Wire):
    pagination: _Cursor
    data: list[_Match]


class _SideStatistics(_Wire):
    side: Literal["Home", "Away"]
    stats: dict[str, Any]


class _OldClub(_Wire):
    id: Id
    name: str


class _OldTeam(_Wire):
    team: _OldClub
    score: int | None = None


class _OldKickoff(_Wire):
    millis: float | None = Field(default=None, ge=0, lt=1e13)


class _OldMatch(_Wire):
    id: Id
    kickoff: _OldKickoff = Field(default_factory=_OldKickoff)
    status: str
    teams: tuple[_OldTeam, _OldTeam]


class _OldPageInfo(_Wire):
    num_pages: int


class _OldPage(_Wire):
    page_info: _OldPageInfo
    content: list[_OldMatch]


class _OldSeason(_Wire):
    id: Id
    label: str


class _OldSeasons(_Wire):
    content: list[_OldSeason]


class _OldMeasure(_Wire):
    name: str
    value: Any = None


class _OldSide(_Wire):
    measures: list[_OldMeasure] = Field(default=[], alias="M")


class _OldStatistics(_Wire):
    entity: _OldMatch
    data: dict[Id, _OldSide] = Field(default={})


_SIDES = TypeAdapter(list[_SideStatistics], config=ConfigDict(defer_build=True))


def parse_matches(body: bytes) -> tuple[list[Match], str | None]:
    """A page of matches, and the cursor of the next."""
    page = _validated(_Page.model_validate_json, body, "a list of matches")
    matches = [
        Match(
            match.match_id,
            match.kickoff and match.kickoff.date(),  # Already London time.
            match.home_team.name,
            match.away_team.name,
            _goals(match.home_team.score, match.away_team.score)
            if (match.period, match.result_type) == ("FullTime", "NormalResult")
            else None,
        )
        for match in page.data
    ]
    return matches, page.pagination.next


def parse_statistics(body: bytes) -> Statistics:
    sides = _validated(_SIDES.validate_json, body, "a match's statistics")
    return _statistics({side.side.lower(): side.stats for side in sides}, api=0)


def parse_old_seasons(body: bytes) -> dict[int, int]:
    """Each season's id, by the year in which it starts."""
    seasons = _validated(_OldSeasons.model_validate_json, body, "a list of seasons").content
    return {int(year[0]): one.id for one in seasons if (year := re.search(r"\d{4}", one.label))}


def parse_old_matches(body: bytes) -> tuple[list[Match], int]:
    """A page of matches, and the number of pages."""
    page = _validated(_OldPage.model_validate_json, body, "a list of matches")
    return list(map(_old_match, page.content)), page.page_info.num_pages


def parse_old_statistics(body: bytes) -> Statistics:
    found = _validated(_OldStatistics.model_validate_json, body, "a match's statistics")
    sides = {
        side: {measure.name: measure.value for measure in found.data[team.team.id].measures}
        for side, team in zip(("home", "away"), found.entity.teams, strict=True)
        if team.team.id in found.data
    }
    return _statistics(sides, api=1)


def _old_match(match: _OldMatch) -> Match:
    home, away = match.teams
    millis = match.kickoff.millis
    return Match(
        match.id,
        datetime.fromtimestamp(millis / 1000, ZoneInfo("Europe/London")).date() if millis else None,
        home.team.name,
        away.team.name,
        _goals(home.score, away.score) if match.status == "C" else None,
    )


def _goals(home: int | None, away: int | None) -> tuple[int, int] | None:
    return None if home is None or away is None else (home, away)


def _statistics(sides: dict[str, dict[str, Any]], *, api: int) -> Statistics:
    statistics = {}
    for side, sent in sides.items():
        # A count of zero is left out. Passes show that the side's statistics were recorded at all.
        recorded = _KEYS["passes"][api] in sent
        for name, keys in _KEYS.items():
            value = sent.get(keys[api], 0 if recorded and name not in _NEVER_ZERO else None)
            if isinstance(value, int | float):
                statistics[f"{side}_{name}"] = value
    return statistics


def _validated(validate: Callable[[bytes], T], body: bytes, expected: str) -> T:
    try:
        return validate(body)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "the body"
        raise BadResponseError(
            f"premierleague.com's answer is not {expected} ({where[:80]}: {first['msg']})."
        ) from error
