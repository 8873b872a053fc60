"""Line-ups from premierleague.com, which has them about an hour before kick-off."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from pitchcast.pipeline.config.sources import MatchesSettings
from pitchcast.pipeline.errors import InputError, PitchcastError
from pitchcast.pipeline.matches.clubs import canonical_club, tidy_name
from pitchcast.pipeline.matches.findings import Findings
from pitchcast.pipeline.sources.players.schema import players_table
from pitchcast.pipeline.sources.sites import store
from pitchcast.pipeline.sources.sites.premierleague import lineups_on

if TYPE_CHECKING:
    from pitchcast.pipeline.sources.sites.http import Client

_COLUMNS = ["date", "home_team", "away_team", "team", "player", "name", "started"]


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


def download_lineups(
    day: date, settings: MatchesSettings, client: "Client", findings: Findings
) -> None:
    """Store the line-ups that have been announced for `day` so far."""
    reason = "line-ups that could not be had"
    try:
        for match, body in lineups_on(day, settings, client):
            clubs = [canonical_club(match.home_team), canonical_club(match.away_team)]
            try:
                lineups = _Lineups.model_validate_json(body)
            except ValidationError:
                findings.note("warning", reason, [f"{' v '.join(clubs)}: the answer holds none."])
                continue
            rows = [
                (day, *clubs, team, one.id, one.name, int(one.position != "Substitute"))
                for team, lineup in zip(clubs, (lineups.home_team, lineups.away_team), strict=True)
                for one in lineup.players
            ]
            if rows:
                text = pd.DataFrame(rows, columns=_COLUMNS).to_csv(index=False)
                store.write(_folder() / f"{match.id}.csv", text.encode())
    except PitchcastError as error:
        findings.note("warning", reason, [str(error)])


def stored_lineups() -> pd.DataFrame:
    """The starters and substitutes of every match whose line-ups were ever downloaded."""
    tables = []
    for path in sorted(_folder().glob("*.csv")):
        try:
            tables.append(players_table(pd.read_csv(path, usecols=_COLUMNS, dtype="str")))
        except (OSError, ValueError) as error:
            raise InputError(f"{path} is damaged: {error}. Delete it.") from error
    return pd.concat(tables, ignore_index=True) if tables else players_table(pd.DataFrame())


def _folder() -> Path:
    return store.store_folder() / "players" / "premierleague"
