"""The look-ahead test: alter the future, and see whose past forecasts move."""

from dataclasses import dataclass, replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from pitchcast.models.outcomes import PROBABILITIES
from pitchcast.pipeline.config.loading import Overrides, Paths, load_config
from pitchcast.pipeline.errors import InputError, SettingError
from pitchcast.pipeline.features.team_news_table import PlayerNews
from pitchcast.pipeline.matches.hindsight import TEAM_NEWS_PREFIX
from pitchcast.pipeline.matches.schema import GOALS, ODDS, TOTALS_ODDS, is_played
from pitchcast.pipeline.report.content import Table
from pitchcast.pipeline.runner.session import (
    fitted,
    matches_for,
    parse_day,
    prepared,
    started,
    with_matches,
    with_players,
)
from pitchcast.pipeline.sources.players.schema import AFTER, LINEUP, NUMBERS
from pitchcast.pipeline.stages.context import Run

# Far above rounding, and far below anything that a leak would move.
_TOLERANCE = 1e-7


@dataclass(frozen=True)
class Audit:
    table: Table
    leaks: list[str]
    verdict: str


def audit_config(
    config: str | PathLike,
    *,
    matches: Paths = (),
    overrides: Overrides = (),
    day: str | None = None,
    offline: bool = False,
) -> Audit:
    """Run a config on its data, and again with everything from `day` on altered."""
    loaded = load_config(config, overrides=overrides, matches=matches, offline=offline)
    rows = []
    with started(loaded, None) as whole:
        if "stack" not in whole.config.stages:
            raise SettingError("stages", "there is no `stack` stage, so no forecast to audit.")
        whole, table, _ = with_matches(prepared(whole))
        table, players = with_players(whole, table)
        for league in whole.config.leagues:
            run = replace(whole, league=league)
            rows += _audit_league(run, table, players.by_stage.get("players"), day)
    found = pd.DataFrame(rows)
    leaks = list(dict.fromkeys(found.loc[found["moved"] > 0, "name"]))
    verdict = "No feature or forecast up to the cut moved: nothing was seen to look ahead."
    if leaks:
        verdict = (
            f"These moved when only the future changed: {', '.join(leaks)}. The first is the "
            "likely cause: it reads its own match day or later, or is random without a seed."
        )
    shown = Table(
        "audit", "Look-ahead audit", found, formats={"largest": ".2g"}, page_rows=len(found)
    )
    return Audit(shown, leaks, verdict)


def altered_from(matches: pd.DataFrame, day: pd.Timestamp) -> pd.DataFrame:
    """Other results, statistics and closing odds from `day` on, and other early odds after it."""
    rng = np.random.default_rng(0)
    altered = matches.copy()
    for name in matches.select_dtypes(float).columns.difference(GOALS):
        later = matches["date"] > day if name in [*ODDS, *TOTALS_ODDS] else matches["date"] >= day
        altered.loc[later, name] = matches.loc[later, name] * rng.uniform(1.1, 2, later.sum())
    # Every outcome changes: a home win is reversed, and anything else becomes one.
    later = (matches["date"] >= day) & is_played(matches)
    home, away = matches.loc[later, GOALS].to_numpy().T
    altered.loc[later, GOALS] = np.column_stack([away + (home <= away), home + (home > away)])
    return altered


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


def _audit_league(
    run: Run, table: pd.DataFrame, news: PlayerNews | None, day: str | None
) -> list[dict[str, Any]]:
    honest = fitted(run, matches_for(table, run.league))
    split = honest["split"]
    days = split.rows.loc[split.among("test") & split.played, "date"]
    if days.empty:
        raise SettingError("split.test", "it has no played match whose result could be altered.")
    cut = pd.Timestamp(parse_day(day, "--date")) if day else days.iloc[len(days) // 2]
    if not days.iloc[0] <= cut <= days.iloc[-1]:
        raise InputError(
            f"--date: choose a day of the test period, {days.iloc[0]:%Y-%m-%d} to "
            f"{days.iloc[-1]:%Y-%m-%d}. Earlier results rightly shape the meta-learner."
        )
    altered = altered_from(table, cut)
    if news:
        data = replace(news.data, table=altered_players(news.data.table, cut, news.level))
        altered = replace(news, data=data, matches=altered).joined
    before, after = (
        _up_to(cut, each) for each in (honest, fitted(run, matches_for(altered, run.league)))
    )
    rows = []
    for (kind, name), values in before.items():
        other = after.get((kind, name), values.iloc[:0]).reindex(values.index)
        change = (values.fillna(-1) - other.fillna(-1)).abs().max(axis=1)
        counts = {"checked": len(change), "moved": int((change > _TOLERANCE).sum())}
        where = {"league": run.league, "cut": cut, "kind": kind, "name": name}
        rows.append(where | counts | {"largest": change.max()})
    return rows


def _up_to(cut: pd.Timestamp, products: dict[str, Any]) -> dict[tuple[str, str], pd.DataFrame]:
    split, predictions = products["split"], products["stack"].predictions
    news = split.data.fixtures.filter(regex=f"^{TEAM_NEWS_PREFIX}")
    rows = split.data.table.assign(**news)[split.rows["date"] <= cut]
    models = predictions[predictions["date"] <= cut].set_index("seed", append=True)
    return {("feature", name): rows[[name]] for name in rows} | {
        ("model", name): own[PROBABILITIES] for name, own in models.groupby("model", sort=False)
    }
