"""Each model's scores: on the test, by season, and on validation."""

from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from pitchcast.pipeline.evaluation.backtest import Backtest
from pitchcast.pipeline.evaluation.scoreboard import SCORES, Scoreboard
from pitchcast.pipeline.report.content import Figure, RunInfo, Section, Table
from pitchcast.pipeline.report.drawing import BLUE, ORANGE, new_figure
from pitchcast.pipeline.report.paper import ACCURACY_ALONE, ACCURACY_AS_META, TEST_ACCURACY, Paper
from pitchcast.pipeline.report.preparation import span
from pitchcast.pipeline.stacking.splits import Split

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Drawing

_PERCENT = ".1%"


def scores_section(
    info: RunInfo, split: Split, stack: Backtest, board: Scoreboard, paper: Paper
) -> Section:
    metrics = board.metrics().query("split == 'test'")
    scores = _test_scores(info, stack, metrics, board.models, paper)
    seasons = span(sorted(board.seasons.unique()))
    items: list[Table | Figure] = [
        Table(
            "test_scores",
            f"Test scores, {seasons}",
            scores,
            "Lower is better, except for accuracy. Baselines only pick a side, so they have no "
            "log loss."
            + (" Means over seeds, with their spread." if info.config.seeds > 1 else ""),
            formats={
                name: _PERCENT for name in scores if name not in ["matches", *SCORES[1:], "rps_sd"]
            },
            in_terminal=True,
            summary_rows=1,
        )
    ]
    if info.config.seeds > 1:
        draw = partial(_draw_seeds, metrics[["model", "accuracy"]], scores)
        items.append(Figure("accuracy_by_seed", "Test accuracy of each seed", draw))
    if any(name.startswith("meta_") for name in board.rows["model"].unique()):
        items.append(_validation_accuracy(info, split, stack, board, paper))
    items += _by_season(board)
    best = scores.iloc[0]
    spread = (
        f" (seeds range from {best['lowest']:.1%} to {best['highest']:.1%})"
        if "lowest" in best
        else ""
    )
    headline = (
        f"The ensemble picks the result of {best['accuracy']:.1%} of {best['matches']:,} test "
        f"matches{spread}, with an RPS of {best['rps']:.4f}."
    )
    if paper:
        headline += f" The paper reports {TEST_ACCURACY['ensemble']:.1%}."
    return Section("Scores", [paper.numbered(item) for item in items], order=10, headline=headline)


def _test_scores(
    info: RunInfo, stack: Backtest, metrics: pd.DataFrame, models: list[str], paper: Paper
) -> pd.DataFrame:
    seeds = metrics.groupby("model")
    table = seeds.agg(matches=("matches", "first"), accuracy=("accuracy", "mean"))
    if info.config.seeds > 1:
        table[["sd", "lowest", "highest"]] = seeds["accuracy"].agg(["std", "min", "max"])
    if paper:
        kinds = {name: learner.origin for name, learner in stack.members.items()}
        table["paper"] = [TEST_ACCURACY.get(kinds.get(name, name)) for name in table.index]
    table["rps"] = seeds["rps"].mean()
    if info.config.seeds > 1:
        table["rps_sd"] = seeds["rps"].std()
    return table.join(seeds[SCORES[2:]].mean()).loc[models].reset_index()


def _validation_accuracy(
    info: RunInfo, split: Split, stack: Backtest, board: Scoreboard, paper: Paper
) -> Table:
    compared = split.rows[split.meta_trial_fold().asked]
    rows = board.rows[board.rows.index.isin(compared.index)]
    seeds = rows.groupby(["model", "seed"])["accuracy"].mean().groupby("model")
    learners = {**{n: each.learner for n, each in stack.metas.tuned.items()}, **stack.members}
    table = pd.DataFrame({"model": list(learners)})
    for role, prefix, published in (
        ("alone", "", ACCURACY_ALONE),
        ("as_meta", "meta_", ACCURACY_AS_META),
    ):
        table[role] = (prefix + table["model"]).map(seeds.mean())
        if info.config.seeds > 1:
            table[f"{role}_sd"] = (prefix + table["model"]).map(seeds.std())
        if paper:
            table[f"{role}_paper"] = [published.get(each.origin) for each in learners.values()]
    return Table(
        "validation_accuracy",
        f"Validation accuracy, {span(sorted(compared['period'].unique()))} (as meta: optimistic)",
        table,
        f"{len(compared):,} matches. As meta-learners, the models are fitted on the validation "
        "matches before these. Their settings were chosen on these same matches, so that column "
        "is optimistic.",
        formats=dict.fromkeys(table.columns, _PERCENT),
        in_terminal=True,
    )


def _by_season(board: Scoreboard) -> list[Table]:
    groups = board.test.groupby(["season", "model"])
    counts = board.test.reset_index().groupby(["season", "model"])["match"].nunique()
    scores = groups[SCORES].mean().assign(matches=counts)[["matches", *SCORES]]
    rps = scores["rps"].unstack("season").loc[board.models].rename_axis(columns=None)
    return [
        Table("rps_by_season", "RPS by season", rps.reset_index()),
        Table("scores_by_season", "Every score by season", scores.reset_index(), page_rows=0),
    ]


def _draw_seeds(metrics: pd.DataFrame, scores: pd.DataFrame) -> "Drawing":
    figure = new_figure(8, 1.2 + 0.32 * len(scores))
    plot = figure.subplots()
    plot.plot(100 * scores["accuracy"], scores["model"], "|", color="black", ms=14, label="mean")
    plot.plot(
        100 * metrics["accuracy"], metrics["model"], "o", color=BLUE, alpha=0.45, label="a seed"
    )
    if "paper" in scores:
        plot.plot(100 * scores["paper"], scores["model"], "D", color=ORANGE, label="paper")
    plot.invert_yaxis()
    plot.set(xlabel="accuracy, %")
    plot.grid()
    figure.legend(loc="outside upper right", ncols=3)
    return figure
