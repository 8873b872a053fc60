"""The `features` stage."""

import pandas as pd

from pitchcast.pipeline.config.sources import ALL_LEAGUES
from pitchcast.pipeline.forecasting.schedule import Schedule
from pitchcast.pipeline.stacking.data import StackData
from pitchcast.pipeline.stacking.members import DataRules
from pitchcast.pipeline.stages.context import Run


def build_features(run: Run, matches: pd.DataFrame, schedule: Schedule | None = None) -> StackData:
    """The league's matches, played or not, each with its pre-match features."""
    matches, rules = matches if schedule is None else schedule.matches, data_rules(run)
    return StackData.build(rules, rules.history(matches), rules.own(matches), run.workers.map)


def data_rules(run: Run) -> DataRules:
    league = None if run.league == ALL_LEAGUES else run.league
    return DataRules(run.lineup.features, run.config.split, run.config.information, league)
