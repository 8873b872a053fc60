"""The features stage."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pitchcast.pipeline.config.learning import FeatureSettings
from pitchcast.pipeline.errors import SettingError, suggestion
from pitchcast.pipeline.features.history import feature_columns, pre_match_features, with_market
from pitchcast.pipeline.forecasting.schedule import Schedule
from pitchcast.pipeline.matches.hindsight import as_fixtures, usable_history
from pitchcast.pipeline.matches.schema import KEYS, STATISTICS
from pitchcast.pipeline.stages.context import Run

UNPLAYED = -1


@dataclass(frozen=True)
class Features:
    """All that models may know. `fixtures` and `table` have the match table's index."""

    history: pd.DataFrame
    """The played matches of the league and its neighbours, as far as `information` allows."""
    fixtures: pd.DataFrame
    """Every match of the league, played or not, without what happened in it."""
    table: pd.DataFrame
    """For each fixture: its keys, its features, both ranks, `has_history` and `label`."""
    settings: FeatureSettings
    """The config's, without the statistics that the data lack."""
    skipped: list[str]

    @property
    def columns(self) -> list[str]:
        return feature_columns(self.settings)


def build_features(run: Run, matches: pd.DataFrame, schedule: Schedule | None = None) -> Features:
    matches = matches if schedule is None else schedule.matches
    information = run.config.information
    own = matches[matches["league"] == run.league]
    history = usable_history(matches, information)
    settings, skipped = _feasible(run, history[history["league"] == run.league])
    if not feature_columns(settings):
        raise SettingError("features", "there are none. Switch one on, such as `form: 5`.")
    fixtures = as_fixtures(own, information)
    labels = (np.sign(own["home_goals"] - own["away_goals"]) + 1).fillna(UNPLAYED).astype(int)
    table = own[KEYS].join(run.cache.call(pre_match_features, history, fixtures, settings))
    return Features(history, fixtures, table.assign(label=labels), settings, skipped)


def _feasible(run: Run, played: pd.DataFrame) -> tuple[FeatureSettings, list[str]]:
    settings = run.config.features
    filled = with_market(played).select_dtypes("number").dropna(axis="columns", how="all")
    held = {name[5:] for name in filled if f"away_{name[5:]}" in filled and name[:5] == "home_"}
    held.add("goals")
    skipped = []
    for part in ("last_match", "recent"):
        lacking = [name for name in getattr(settings, part) if name not in held]
        known = {*STATISTICS, "market", *held}
        for name in lacking:
            if name not in known:
                raise SettingError(
                    f"features.{part}",
                    f"the data have no numbers in home_{name} and away_{name}, or "
                    f"`information: {run.config.information}` hides them. "
                    + suggestion(name, known),
                )
        if lacking and not settings.skip_missing:
            raise SettingError(
                f"features.{part}",
                f"this needs {', '.join(lacking)}, but with `information: "
                f"{run.config.information}` the data have only {', '.join(sorted(held))}. Use a "
                "source that has them, set features.skip_missing=true, or run the quickstart, "
                "which needs only scores.",
            )
        kept = [name for name in getattr(settings, part) if name in held]
        settings = settings.model_copy(update={part: kept})
        skipped += lacking
    return settings, list(dict.fromkeys(skipped))
