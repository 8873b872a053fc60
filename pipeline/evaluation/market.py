"""The comparison with bookmakers: the gap to closing odds, and a betting record."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pitchcast.models.baselines import BASELINES
from pitchcast.models.outcomes import OUTCOMES, PROBABILITIES
from pitchcast.pipeline.config.base import SeasonSpan
from pitchcast.pipeline.evaluation.comparisons import PAIRED, SIGNED
from pitchcast.pipeline.evaluation.scoreboard import Scoreboard
from pitchcast.pipeline.evaluation.scores import Estimate
from pitchcast.pipeline.matches.schema import ODDS
from pitchcast.pipeline.report.content import Figure, Section, Table
from pitchcast.pipeline.report.drawing import BLUE, new_figure
from pitchcast.pipeline.report.preparation import span
from pitchcast.pipeline.stages.context import Run

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Drawing


def market_section(run: Run, matches: pd.DataFrame, board: Scoreboard) -> Section:
    items: list[str | Table | Figure] = []
    headline = ""
    if "market" in board.models:
        items += _gap_items(run, board)
        gap = board.paired("rps", "ensemble", "market")
        headline = (
            f"The ensemble's RPS gap to closing odds is {gap.text()} over {gap.matches:,} matches, "
            f"with information: {run.facts['information_reached']}."
        )
    else:
        items.append("The data hold no closing odds for the test matches, so no gap is given.")
    bets = flat_stake_bets(
        board.forecasts_of("ensemble"), matches, run.config.evaluate.betting_edge
    )
    if len(bets):
        items.append(_betting_table(bets, run.config.evaluate.betting_edge))
    return Section("Against the market", items, order=11, headline=headline)


def flat_stake_bets(forecasts: pd.DataFrame, matches: pd.DataFrame, edge: float) -> pd.DataFrame:
    """One unit on the first seed's best-valued outcome of each match, if it clears `edge`."""
    forecasts = forecasts[forecasts["seed"] == forecasts["seed"].min()]
    prices = matches.reindex(index=forecasts.index, columns=ODDS).to_numpy(float)
    value = np.nan_to_num(forecasts[PROBABILITIES].to_numpy() * prices - 1, nan=-1)
    pick = value.argmax(axis=1)
    price = prices[np.arange(len(pick)), pick]
    won = np.array(list(OUTCOMES.values()))[pick] == forecasts["actual"].to_numpy()
    bets = forecasts[["season"]].assign(price=price, profit=price * won - 1)
    return bets[value.max(axis=1) > edge]


def _betting_table(bets: pd.DataFrame, edge: float) -> Table:
    rows = []
    for season, own in [("all", bets), *bets.groupby("season")]:
        gain = Estimate.of(own["profit"])
        rows.append(
            (
                season,
                len(own),
                own["price"].mean(),
                own["profit"].sum(),
                gain.mean,
                gain.low,
                gain.high,
            )
        )
    columns = ["season", "bets", "mean_price", "profit", "return", "low", "high"]
    return Table(
        "betting",
        "Flat-stake betting record",
        pd.DataFrame(rows, columns=columns),
        f"One unit on the outcome with the best expected return, where that exceeds {edge:.0%}, "
        "at pre-closing odds. Low and high bound a 95% interval of the return on each unit.",
        formats={"mean_price": ".2f", "profit": "+.1f"} | dict.fromkeys(columns[-3:], "+.1%"),
        summary_rows=1,
    )


def _gap_items(run: Run, board: Scoreboard) -> list[Table | Figure]:
    gaps = board.differences("rps", "ensemble", "market").dropna()
    seasons = board.seasons[gaps.index]
    every = sorted(seasons.unique())
    periods = [[s for s in every if s in SeasonSpan.parse(p)] for p in run.config.evaluate.periods]

    def rows(spans: list[list[str]]) -> pd.DataFrame:
        found = []
        for chosen in filter(None, spans):
            own = gaps[seasons.isin(chosen)]
            market = board.by_match["rps", "market"][own.index].mean()
            scores = {
                "seasons": span(chosen),
                "market_rps": market,
                "ensemble_rps": market + own.mean(),
            }
            found.append(scores | Estimate.of(own).columns("gap"))
        return pd.DataFrame(found).drop_duplicates("seasons")

    by_season = rows([[season] for season in every])
    by_model = pd.DataFrame(
        {"model": name} | board.paired("rps", name, "market").columns("gap")
        for name in board.models
        if name not in {"market", *BASELINES}
    )
    note = f"The gap is our RPS minus the market's; lower is better. {PAIRED}"
    return [
        Table(
            "market_gap",
            "The ensemble's gap to closing odds",
            rows([every, *periods]),
            note,
            formats=SIGNED,
            in_terminal=True,
            summary_rows=1,
        ),
        Figure("market_gap_by_model", "Each model's gap", partial(_draw_gaps, by_model)),
        Table("market_gap_by_model", "The same as a table", by_model, formats=SIGNED),
        Table("market_gap_by_season", "The ensemble's gap by season", by_season, formats=SIGNED),
    ]


def _draw_gaps(gaps: pd.DataFrame) -> "Drawing":
    figure = new_figure(8, 1 + 0.32 * len(gaps))
    plot = figure.subplots()
    plot.hlines(gaps["model"], gaps["low"], gaps["high"], color=BLUE)
    plot.plot(gaps["gap"], gaps["model"], "o", color=BLUE)
    plot.axvline(0, color="black", linewidth=1)
    plot.set(xlabel="RPS minus the market's, with its 95% interval", ylim=(len(gaps) - 0.5, -0.5))
    plot.grid(axis="x")
    return figure
