"""The comparison with bookmakers: the gap to closing odds, and a betting record."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from pitchcast.models.baselines import BASELINES
from pitchcast.pipeline.evaluation.evaluation import Evaluation
from pitchcast.pipeline.evaluation.intervals import Estimate
from pitchcast.pipeline.evaluation.scoreboard import Scoreboard
from pitchcast.pipeline.report.comparisons import PAIRED, SIGNED, period_matches
from pitchcast.pipeline.report.content import Figure, RunInfo, Section, Table
from pitchcast.pipeline.report.drawing import BLUE, new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Drawing

_FORMATS = SIGNED | {"distance": ".5f"}


def market_section(info: RunInfo, evaluation: Evaluation, information: str) -> Section:
    board, headline = evaluation.board, ""
    items: list[str | Table | Figure] = []
    if "market" in board.models:
        items += _gap_items(info, board)
        gap = board.paired("rps", "ensemble", "market")
        headline = (
            f"The ensemble's RPS gap to closing odds is {gap.text()} over {gap.matches:,} matches, "
            f"with information: {information}."
        )
    else:
        items.append("The data hold no closing odds for the test matches, so no gap is given.")
    if len(evaluation.bets):
        items.append(_betting_table(evaluation.bets, info.config.evaluate.betting_edge))
    return Section("Against the market", items, order=11, headline=headline)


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


def _gap_items(info: RunInfo, board: Scoreboard) -> list[Table | Figure]:
    scores = board.by_match["rps"][["market", "ensemble"]].dropna()
    distances = board.test.groupby(["match", "model"])["distance"].mean().unstack()

    def rows(spans: Mapping[str, pd.Index]) -> pd.DataFrame:
        return pd.DataFrame(
            {"seasons": seasons, **scores.loc[matches].mean().add_suffix("_rps")}
            | board.paired("rps", "ensemble", "market", matches).columns("gap")
            | {"distance": distances.loc[matches, "ensemble"].mean()}
            for seasons, matches in spans.items()
        )

    by_season = rows(dict(sorted(scores.index.groupby(board.seasons[scores.index]).items())))
    by_model = pd.DataFrame(
        {"model": name}
        | board.paired("rps", name, "market").columns("gap")
        | {"distance": distances[name].mean()}
        for name in board.models
        if name not in {"market", *BASELINES}
    )
    note = (
        f"The gap is our RPS minus the market's; lower is better. {PAIRED} The distance is the RPS "
        "with the closing probabilities in place of the result, which is far less noisy."
    )
    return [
        Table(
            "market_gap",
            "The ensemble's gap to closing odds",
            rows(period_matches(info, board, scores.index)),
            note,
            formats=_FORMATS,
            in_terminal=True,
            summary_rows=1,
        ),
        Figure("market_gap_by_model", "Each model's gap", partial(_draw_gaps, by_model)),
        Table("market_gap_by_model", "The same as a table", by_model, formats=_FORMATS),
        Table("market_gap_by_season", "The ensemble's gap by season", by_season, formats=_FORMATS),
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
