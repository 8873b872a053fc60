"""Tests for look-ahead: change or remove the future, and see whose past forecasts move."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from pitchcast.models.forecaster import is_built_in
from pitchcast.models.market import implied_probabilities
from pitchcast.models.outcomes import PROBABILITIES, one_hot
from pitchcast.models.scores import ranked_probability_score
from pitchcast.pipeline.config.features import CustomFeature
from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.evaluation.backtest import Backtest
from pitchcast.pipeline.evaluation.intervals import Estimate
from pitchcast.pipeline.features.custom import custom_columns
from pitchcast.pipeline.features.table import opposite_columns
from pitchcast.pipeline.matches.hindsight import (
    EARLY_ODDS,
    TEAM_NEWS_PREFIX,
    as_known_on,
    same_day_columns,
)
from pitchcast.pipeline.matches.schema import CLOSING_ODDS
from pitchcast.pipeline.sources.players.schema import AFTER, LINEUP, NUMBERS
from pitchcast.pipeline.stacking.fitting import fit_and_predict
from pitchcast.pipeline.stacking.members import Member
from pitchcast.pipeline.stacking.samples import Walk
from pitchcast.pipeline.stacking.splits import Split

# Above what a solver's starting point can change, and far below what a leak does.
_TOLERANCE = 1e-5
_SECONDS_FOR_DAYS = 10
_FEWEST_DAYS = 20
_IMPLAUSIBLE_ERRORS = 4

Values = Callable[[pd.DataFrame, pd.DataFrame], pd.DataFrame]


@dataclass(frozen=True)
class Check:
    """What one test saw of one feature or model."""

    kind: str
    name: str
    test: str
    checked: int
    moved: int
    largest: float


def altered_from(
    matches: pd.DataFrame, day: pd.Timestamp, known_before: Sequence[str] = ()
) -> pd.DataFrame:
    """The table with other values for all that is unknown before kick-off on `day`.

    In every pair of columns the other side now has more, and no total stays the same. So each
    result is reversed, and a match without a red card gets one.
    """
    rng, altered = np.random.default_rng(0), matches.copy()
    on_the_day = {*EARLY_ODDS, *same_day_columns(matches, known_before)}
    opposite = opposite_columns(matches.columns)
    for name in matches.select_dtypes(float):
        later = matches["date"] > day if name in on_the_day else matches["date"] >= day
        own, other = (matches.loc[later, each] for each in (name, opposite.get(name, name)))
        if name in opposite and name.startswith(("home_", "away_")):
            altered.loc[later, name] = other + (own <= other if name[0] == "h" else own < other)
        else:
            altered.loc[later, name] = other * rng.uniform(1.1, 2, len(own)) + (own == 0)
    return altered


def removed_from(
    matches: pd.DataFrame, day: pd.Timestamp, known_before: Sequence[str] = ()
) -> pd.DataFrame:
    """The table up to `day`, whose own matches are only fixtures."""
    kept = matches[matches["date"] <= day]
    return as_known_on(kept, day, known_before).set_axis(kept.index)


def altered_players(players: pd.DataFrame, day: pd.Timestamp, level: str) -> pd.DataFrame:
    """Other values for all that `level` hides on `day`, and for everything after it."""
    rng = np.random.default_rng(0)
    altered, same_day = players.copy(), [*AFTER, *([] if level == "lineups" else LINEUP)]
    for name in NUMBERS:
        later = players["date"] >= day if name in same_day else players["date"] > day
        # Shuffled among a side's players, so that it still has eleven starters.
        sides = players[later].groupby(["date", "team"])[name]
        altered.loc[later, name] = sides.transform(rng.permutation)
    return altered


def choose_cuts(split: Split, count: int) -> list[pd.Timestamp]:
    """The busiest day in each of `count` parts of the test."""
    days = split.rows.loc[split.among("test") & split.played, "date"].to_numpy()
    parts = (part for part in np.array_split(days, count) if len(part))
    return [pd.Series(part).mode()[0] for part in parts]


def compare_runs(
    honest: tuple[Split, Backtest], changed: tuple[Split, Backtest], cut: pd.Timestamp, test: str
) -> Iterator[Check]:
    """Compare every feature and forecast up to `cut`."""
    after = _outputs(*changed, cut)
    for (kind, name), values in _outputs(*honest, cut).items():
        change = _changes(values, after.get((kind, name), values.iloc[:0]))
        yield Check(kind, name, test, len(change), int((change > _TOLERANCE).sum()), change.max())


def day_by_day_jobs(split: Split, backtest: Backtest) -> list[partial[Check]]:
    """A job for each model or function of the user's that is handed the whole history at once.

    A leak may touch only a few matches, so these are asked about one day after another.
    """
    rules, walk = split.data.rules, split.walk(split.predicted)
    tested: list[tuple[str, str, Values]] = [
        ("feature", name, partial(_custom_values, name, feature))
        for name, feature in rules.features.custom.items()
        if feature.whole_history
    ]
    for kind, members in (("feature", rules.ratings), ("model", backtest.blueprint.members)):
        tested += [
            (kind, name, partial(_forecast_values, member))
            for name, member in members.items()
            if member.can.role == "forecaster" and not is_built_in(member.estimator.walk_forward)
        ]
    return [partial(_day_by_day, *each, walk) for each in tested]


def beating_the_market(matches: pd.DataFrame, split: Split, backtest: Backtest) -> Iterator[Check]:
    """No honest model is far ahead of closing odds, so this finds leaks that are in the data."""
    rows = split.rows[split.predicted & split.played]
    market = implied_probabilities(matches.reindex(rows.index, columns=CLOSING_ODDS))
    happened, predictions = one_hot(rows["label"].to_numpy()), backtest.predictions
    for name in [*backtest.members, "ensemble"]:
        own = predictions[predictions["model"] == name].groupby(level=0)[PROBABILITIES].mean()
        ours = ranked_probability_score(own.reindex(rows.index).to_numpy(), happened)
        lead = Estimate.of(ranked_probability_score(market, happened) - ours)
        if lead.matches:
            ahead = lead.mean > _IMPLAUSIBLE_ERRORS * lead.standard_error
            found = (lead.matches, lead.mean) if ahead else (0, 0.0)
            yield Check("model", name, "far ahead of closing odds", lead.matches, *found)


def _outputs(
    split: Split, backtest: Backtest, cut: pd.Timestamp
) -> dict[tuple[str, str], pd.DataFrame]:
    news = split.data.fixtures.filter(regex=f"^{TEAM_NEWS_PREFIX}")
    rows, predictions = (
        split.data.table.assign(**news)[split.rows["date"] <= cut],
        backtest.predictions,
    )
    models = predictions[predictions["date"] <= cut].set_index("seed", append=True)
    return {("feature", name): rows[[name]] for name in rows} | {
        ("model", name): own[PROBABILITIES] for name, own in models.groupby("model", sort=False)
    }


def _changes(before: pd.DataFrame, after: pd.DataFrame) -> pd.Series:
    """Each row's largest change. A value that comes or goes counts as a change of 1."""
    after = after.reindex_like(before)
    return (before - after).abs().fillna(1.0 * (before.isna() != after.isna())).max(axis=1)


def _day_by_day(kind: str, name: str, values: Values, walk: Walk) -> Check:
    """As many days as the time allows, those with a red card first, since they are rare."""
    history, fixtures = walk.history, walk.fixtures
    honest, started = values(history, fixtures), time.process_time()
    cards = history.filter(like="red_cards").reindex(fixtures.index).sum(axis=1)
    days = (cards > 0).groupby(fixtures["date"]).any().sample(frac=1, random_state=0)
    ranks = days.groupby(days).cumcount().sort_values(kind="stable")
    checked = 0
    for number, day in enumerate(ranks.index):
        if number >= _FEWEST_DAYS and time.process_time() - started > _SECONDS_FOR_DAYS:
            break
        earlier, today = history[history["date"] < day], fixtures["date"] == day
        checked += int(today.sum())
        change = _change_without_future(values, earlier, fixtures[today], honest[today])
        if (change > _TOLERANCE).any():
            # A model may go by the fixtures so far, say to refit weekly, so ask again with those.
            so_far = fixtures[fixtures["date"] <= day]
            change = _change_without_future(values, earlier, so_far, honest[today])
        if moved := int((change > _TOLERANCE).sum()):
            return Check(
                kind, name, f"future removed on {day:%Y-%m-%d}", checked, moved, change.max()
            )
    return Check(kind, name, "future removed, day by day", checked, 0, 0.0)


def _change_without_future(
    values: Values, history: pd.DataFrame, fixtures: pd.DataFrame, honest: pd.DataFrame
) -> pd.Series:
    try:
        return _changes(honest, values(history, fixtures))
    except InputError:
        # Failing only once the future is removed is a leak, unless the history is then empty.
        return pd.Series(float(len(history) > 0), honest.index)


def _forecast_values(member: Member, history: pd.DataFrame, fixtures: pd.DataFrame) -> pd.DataFrame:
    found = fit_and_predict(member, Walk(history, fixtures, fingerprint=""))
    return pd.DataFrame(found.predictions.probabilities, fixtures.index)


def _custom_values(
    name: str, feature: CustomFeature, history: pd.DataFrame, fixtures: pd.DataFrame
) -> pd.DataFrame:
    return custom_columns(name, feature, history, fixtures)
