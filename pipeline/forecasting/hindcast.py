"""A season's odds as they stood on an earlier morning."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import repeat

import pandas as pd
from sklearn.base import clone

from pitchcast.models.dynamic import DynamicStrength
from pitchcast.pipeline.config.schema import Config
from pitchcast.pipeline.errors import NothingToForecastError
from pitchcast.pipeline.forecasting.fixtures import forecast_table
from pitchcast.pipeline.forecasting.ratings import with_adjustments
from pitchcast.pipeline.forecasting.schedule import Schedule, running_season
from pitchcast.pipeline.forecasting.season import SeasonForecast, forecast_season
from pitchcast.pipeline.matches.hindsight import as_fixtures, as_known_on
from pitchcast.pipeline.matches.schema import is_played
from pitchcast.pipeline.stacking.score_grids import Adjustments
from pitchcast.pipeline.stacking.stack import MissingMemberWarning, Stack, StaleResultsWarning


@dataclass(frozen=True)
class Hindcaster:
    """Forecasts seasons from past mornings, with only what was known then.

    The fixtures are forecast by `stack` as it stood that morning or, if there is none or the
    competition had not yet been played, by `model`.
    """

    model: DynamicStrength
    """Unfitted. It gives the teams' strengths, unless the stack has such a member."""
    history: pd.DataFrame
    """Played matches, up to any day."""
    config: Config
    stack: Stack | None = None
    is_running_season: bool = False
    """Whether the config's typed deductions and adjustments are about the season asked for."""

    def schedule(self, season: pd.DataFrame, day: pd.Timestamp) -> Schedule | None:
        """What was known of a `season`'s rows, or None if the rest of it could not be told.

        The config's what-ifs are about today, so they are left out.
        """
        league, name = season[["league", "season"]].iloc[0]
        settings: dict[str, object] = {
            "name": name,
            "competition": None,
            "deductions": self.config.season.deductions if self.is_running_season else {},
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
        ordered = sorted(mornings, key=lambda morning: morning[0])
        found = [(day, known) for day, season in ordered if (known := self.schedule(season, day))]
        models = self.models_on([day for day, _ in found])
        for (day, schedule), (stack, strengths) in zip(found, models, strict=True):
            yield day, schedule, self.forecast(schedule, day, stack, strengths, simulations)

    def models_on(
        self, days: Sequence[pd.Timestamp]
    ) -> Iterator[tuple[Stack | None, DynamicStrength]]:
        """The stack and the strengths on each of the rising `days`, each updating the last."""
        model = clone(self.model)
        stacks = self.stack.through(days) if self.stack else repeat(None)
        for day, stack in zip(days, stacks, strict=False):
            member = stack.forecaster(DynamicStrength) if stack else None
            yield stack, member or model.refit(self.history[self.history["date"] < day])

    def forecast(
        self,
        schedule: Schedule,
        day: pd.Timestamp,
        stack: Stack | None,
        strengths: DynamicStrength,
        simulations: int,
    ) -> SeasonForecast:
        """The odds from the `schedule` and the models of that `day`."""
        adjustments, known = self.adjustments_on(day), schedule.matches
        strengths = with_adjustments(strengths, adjustments)
        coming = schedule.season[~is_played(schedule.season)]
        fixtures = as_fixtures(coming, self.config.information, self.config.features.known_before)
        was_played = (is_played(known) & (known["league"] == schedule.league)).any()
        if stack and was_played and len(fixtures):
            forecasts = forecast_table(schedule, _predict(stack, fixtures), adjustments)
        else:
            forecasts = strengths.forecast(fixtures)
        options = {"simulations": simulations, "seed": self.config.seed}
        return forecast_season(schedule, forecasts, strengths, **options)

    def adjustments_on(self, day: pd.Timestamp) -> Adjustments:
        """An adjustment counts as known from its first day."""
        typed = self.config.plain_adjustments if self.is_running_season else []
        return [each for each in typed if each.get("first", date.min) <= day.date()]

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
