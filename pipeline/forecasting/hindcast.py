"""A season's odds as they stood on an earlier morning."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import pandas as pd
from sklearn.base import clone

from pitchcast.models.dynamic import DynamicStrength
from pitchcast.pipeline.config.schema import Config
from pitchcast.pipeline.errors import NothingToForecastError
from pitchcast.pipeline.forecasting.markets import priced
from pitchcast.pipeline.forecasting.schedule import Schedule, running_season
from pitchcast.pipeline.forecasting.season import SeasonForecast, forecast_season
from pitchcast.pipeline.matches.hindsight import as_fixtures, as_known_on
from pitchcast.pipeline.matches.schema import is_played
from pitchcast.pipeline.stacking.stack import MissingMemberWarning, Stack, StaleResultsWarning


@dataclass(frozen=True)
class Hindcaster:
    """Forecasts seasons from past mornings, with only what was known then.

    The fixtures are forecast by `stack` as it stood that morning or, if there is none or the
    competition had not yet been played, by `model`.
    """

    model: DynamicStrength
    """Unfitted. It gives the teams' strengths."""
    history: pd.DataFrame
    """Played matches, up to any day."""
    config: Config
    stack: Stack | None = None

    def schedule(self, season: pd.DataFrame, day: pd.Timestamp) -> Schedule | None:
        """What was known of a `season`'s rows, or None if the rest of it could not be told.

        The config's what-ifs and typed deductions are about today, so they are left out.
        """
        league, name = season[["league", "season"]].iloc[0]
        settings: dict[str, object] = {
            "name": name,
            "competition": None,
            "deductions": {},
            "what_if": [],
        }
        config = self.config.model_copy(
            update={"season": self.config.season.model_copy(update=settings)}
        )
        earlier = self.history[self.history["date"] < day]
        others = earlier[(earlier["league"] != league) | (earlier["season"] != name)]
        matches = pd.concat([others, as_known_on(season, day)], ignore_index=True)
        try:
            schedule = running_season(matches, league, config, today=day.date(), backdated=True)
        except NothingToForecastError:
            return None
        return schedule if schedule.layout else None

    def through(
        self, mornings: Iterable[tuple[pd.Timestamp, pd.DataFrame]], simulations: int
    ) -> Iterator[tuple[pd.Timestamp, Schedule, SeasonForecast]]:
        """The odds on each of `mornings` that has a schedule: a day, and a season's rows.

        They come in order of date. The models are fitted once and then updated, so further days
        cost little.
        """
        strengths, stack, fitted_until = clone(self.model), None, None
        for day, season in sorted(mornings, key=lambda morning: morning[0]):
            if not (schedule := self.schedule(season, day)):
                continue
            earlier = self.history[self.history["date"] < day]
            strengths = strengths.refit(earlier) if fitted_until else strengths.fit(earlier)
            if self.stack and stack:
                known = self.stack.matches_
                is_new = known["date"].between(fitted_until, day, "left") & is_played(known)
                stack = stack.update(known[is_new]) if is_new.any() else stack
            elif self.stack and (earlier["league"] == schedule.league).any():
                stack = self.stack.as_of(day)
            fitted_until = day
            coming = schedule.season[~is_played(schedule.season)]
            fixtures = as_fixtures(coming, self.config.information)
            if stack and len(fixtures):
                forecasts = priced(_predict(stack, fixtures), earlier)
            else:
                forecasts = strengths.forecast(fixtures)
            options = {"simulations": simulations, "seed": self.config.seed}
            yield day, schedule, forecast_season(schedule, forecasts, strengths, **options)

    def opening(self, season: pd.DataFrame, simulations: int) -> SeasonForecast | None:
        """The odds on the morning of a `season`'s first match."""
        found = self.through([(season["date"].min(), season)], simulations)
        return next((forecast for _, _, forecast in found), None)


def _predict(stack: Stack, fixtures: pd.DataFrame) -> pd.DataFrame:
    with warnings.catch_warnings():
        # A run would go on in silence too: after a summer, or with a short past.
        warnings.simplefilter("ignore", StaleResultsWarning)
        warnings.simplefilter("ignore", MissingMemberWarning)
        return stack.predict(fixtures)
