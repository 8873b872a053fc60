"""What changes a table besides results: deductions, and results that a user supposes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from difflib import get_close_matches

import pandas as pd

from pitchcast.pipeline.config.forecasting import SeasonSettings
from pitchcast.pipeline.errors import SettingError
from pitchcast.pipeline.matches.clubs import canonical_club, find_club
from pitchcast.pipeline.matches.competitions.rules import Rules
from pitchcast.pipeline.matches.schema import GOALS, is_played


class Suppositions:
    """The config's `season.deductions` and `season.what_if`, for one season's `teams`.

    With `is_shared`, the settings also serve other leagues, so they may name other leagues' clubs.
    """

    def __init__(
        self,
        teams: Sequence[str],
        season: str,
        aliases: Mapping[str, str],
        *,
        is_shared: bool = False,
    ) -> None:
        self._teams, self._season, self._aliases = teams, season, aliases
        self._is_shared = is_shared
        self.elsewhere: list[str] = []
        """The names that were taken for other leagues' clubs."""

    def deductions(self, rules: Rules, settings: SeasonSettings) -> pd.DataFrame:
        """`team`, `points`, `date` and `unverified`. Typed points replace a team's known ones."""
        typed = Counter[str]()
        for name, points in settings.deductions.items():
            if team := self._team(name, "season.deductions"):
                typed[team] += points
        rows = [{"team": team, "points": points} for team, points in typed.items()]
        for known in rules.deductions:
            team = canonical_club(known.team, self._aliases)
            if key := rules.keys.get(f"deductions.{known.team}"):
                team = find_club(
                    known.team, self._teams, self._aliases, key=key, where=self._season
                )
            if team in self._teams and team not in typed:
                rows.append(dict(known) | {"team": team})
        return pd.DataFrame(rows, columns=["team", "points", "date", "unverified"])

    def results(self, season: pd.DataFrame, settings: SeasonSettings) -> pd.DataFrame:
        """The supposed goals, on the index of their fixtures in `season`."""
        left, goals = season[~is_played(season)], {}
        for result in settings.what_if:
            home, away = (
                self._team(name, "season.what_if") for name in (result.home_team, result.away_team)
            )
            if not home and not away:
                continue
            rows = left.index[(left["home_team"] == home) & (left["away_team"] == away)]
            if rows.empty:
                raise SettingError(
                    "season.what_if",
                    f"{home or result.home_team} v {away or result.away_team} is not a fixture "
                    "still to be played. Remove it.",
                )
            goals[rows[0]], left = (result.home_goals, result.away_goals), left.drop(rows[0])
        return pd.DataFrame(list(goals.values()), list(goals), GOALS, dtype=float)

    def _team(self, typed: str, key: str) -> str | None:
        try:
            return find_club(typed, self._teams, self._aliases, key=key, where=self._season)
        except SettingError:
            if not self._is_shared or get_close_matches(typed, self._teams, cutoff=0.85):
                raise
        self.elsewhere.append(typed)
        return None
