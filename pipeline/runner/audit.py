"""`pitchcast audit`: run a config again with the future changed or removed."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace

import pandas as pd

from pitchcast.pipeline.config.loading import ConfigSource, Overrides, Paths, load_config
from pitchcast.pipeline.errors import InputError, SettingError
from pitchcast.pipeline.evaluation import look_ahead
from pitchcast.pipeline.evaluation.backtest import Backtest
from pitchcast.pipeline.evaluation.look_ahead import Check
from pitchcast.pipeline.features.team_news_table import PlayerNews
from pitchcast.pipeline.runner.session import (
    fitted,
    matches_for,
    parse_day,
    prepared,
    started,
    with_matches,
    with_players,
)
from pitchcast.pipeline.stacking.splits import Split
from pitchcast.pipeline.stages.context import Run

_Future = Callable[[Run, pd.DataFrame, PlayerNews | None, pd.Timestamp], pd.DataFrame]


@dataclass(frozen=True)
class Audit:
    checks: pd.DataFrame
    """A row for each league, feature or model, and test."""

    @property
    def leaks(self) -> list[str]:
        """Whatever looked ahead: features first, then members, and the ensemble last."""
        moved = self.checks[self.checks["moved"] > 0].sort_values("kind", kind="stable")
        return sorted(moved["name"].unique(), key=lambda name: name == "ensemble")


def audit_config(
    config: ConfigSource,
    *,
    matches: Paths = (),
    overrides: Overrides = (),
    day: str | None = None,
    offline: bool = False,
) -> Audit:
    """Audit a config on its data, at several cuts or only at `day`."""
    loaded = load_config(config, overrides=overrides, matches=matches, offline=offline)
    # Further seeds and the members' contributions would only repeat the same fits.
    evaluate = loaded.config.evaluate.model_copy(update={"contributions": False})
    lean = loaded.config.model_copy(update={"seeds": 1, "evaluate": evaluate})
    rows = []
    with started(replace(loaded, config=lean), None) as whole:
        if "stack" not in whole.config.stages:
            raise SettingError("stages", "there is no `stack` stage, so no forecast to audit.")
        whole, table, _ = with_matches(prepared(whole))
        table, players = with_players(whole, table)
        for league in whole.config.leagues:
            run, news = replace(whole, league=league), players.by_stage.get("players")
            rows += [{"league": league} | asdict(each) for each in _checks(run, table, news, day)]
    return Audit(pd.DataFrame(rows))


def _checks(
    run: Run, table: pd.DataFrame, news: PlayerNews | None, day: str | None
) -> Iterator[Check]:
    honest = split, backtest = _backtested(run, table)
    for future, cut in _cuts(split, day):
        # Without its last seasons, the data would otherwise get another test.
        seasons = split.seasons("test")
        pinned = run.config.split.model_copy(update={"test": f"{seasons[0]}..{seasons[-1]}"})
        again = replace(run, config=run.config.model_copy(update={"split": pinned}))
        changed = _backtested(again, _FUTURES[future](run, table, news, cut))
        yield from look_ahead.compare_runs(
            honest, changed, cut, f"future {future} on {cut:%Y-%m-%d}"
        )
    jobs = look_ahead.day_by_day_jobs(split, backtest)
    yield from run.workers.map(jobs, "Day by day", cached=False)
    yield from look_ahead.beating_the_market(matches_for(table, run.league), split, backtest)


def _backtested(run: Run, table: pd.DataFrame) -> tuple[Split, Backtest]:
    products = fitted(run, matches_for(table, run.league))
    return products["split"], products["stack"]


def _cuts(split: Split, day: str | None) -> list[tuple[str, pd.Timestamp]]:
    days = split.rows.loc[split.among("test") & split.played, "date"]
    if days.empty:
        raise SettingError("split.test", "it has no played match whose result could be altered.")
    if not day:
        futures = ["removed", "replaced", "removed"]
        return list(zip(futures, look_ahead.choose_cuts(split, len(futures)), strict=False))
    cut = pd.Timestamp(parse_day(day, "--date"))
    if not days.iloc[0] <= cut <= days.iloc[-1]:
        raise InputError(
            f"--date: choose a day of the test period, {days.iloc[0]:%Y-%m-%d} to "
            f"{days.iloc[-1]:%Y-%m-%d}. Earlier results rightly shape the meta-learner."
        )
    return [(future, cut) for future in _FUTURES]


def _replaced(
    run: Run, table: pd.DataFrame, news: PlayerNews | None, cut: pd.Timestamp
) -> pd.DataFrame:
    altered = look_ahead.altered_from(table, cut, run.config.features.known_before)
    if news is None:
        return altered
    players = look_ahead.altered_players(news.data.table, cut, news.level)
    return replace(news, data=replace(news.data, table=players), matches=altered).joined


def _removed(
    run: Run, table: pd.DataFrame, news: PlayerNews | None, cut: pd.Timestamp
) -> pd.DataFrame:
    return look_ahead.removed_from(table, cut, run.config.features.known_before)


_FUTURES: dict[str, _Future] = {"replaced": _replaced, "removed": _removed}
