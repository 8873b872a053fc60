"""Line-ups from premierleague.com, which has them about an hour before kick-off."""

from datetime import date
from typing import TYPE_CHECKING

import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from pitchcast.pipeline.config.sources import MatchesSettings
from pitchcast.pipeline.errors import UnreachableError
from pitchcast.pipeline.matches.clubs import canonical_club, tidy_name
from pitchcast.pipeline.matches.findings import Findings
from pitchcast.pipeline.sources.players.schema import players_table
from pitchcast.pipeline.sources.sites.premierleague import lineups_on

if TYPE_CHECKING:
    from pitchcast.pipeline.sources.sites.http import Client


class _Wire(BaseModel):
    model_config = ConfigDict(defer_build=True)


class _Player(_Wire):
    id: int
    position: str
    first_name: str = Field("", alias="firstName")
    last_name: str = Field("", alias="lastName")

    @property
    def name(self) -> str | None:
        return tidy_name(f"{self.first_name} {self.last_name}") or None


class _Lineup(_Wire):
    players: list[_Player]


class _Lineups(_Wire):
    home_team: _Lineup
    away_team: _Lineup


def announced_lineups(
    day: date, settings: MatchesSettings, client: "Client", findings: Findings
) -> pd.DataFrame:
    """Rows of the players table for the starters and substitutes named for `day` so far."""
    rows, reason = [], "line-ups that could not be had"
    try:
        for match, body in lineups_on(day, settings, client):
            home, away = canonical_club(match.home_team), canonical_club(match.away_team)
            try:
                lineups = _Lineups.model_validate_json(body)
            except ValidationError:
                findings.note("warning", reason, [f"{home} v {away}: the answer holds none."])
                continue
            for team, lineup in ((home, lineups.home_team), (away, lineups.away_team)):
                rows += [
                    (day, home, away, team, one.id, one.name, one.position != "Substitute")
                    for one in lineup.players
                ]
    except UnreachableError as error:
        findings.note("warning", reason, [str(error)])
    columns = ["date", "home_team", "away_team", "team", "player", "name", "started"]
    return players_table(pd.DataFrame(rows, columns=columns))
