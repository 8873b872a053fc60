"""Paired comparisons of the ensemble: with other models, and with itself less a member."""

import pandas as pd

from pitchcast.models.baselines import BASELINES
from pitchcast.pipeline.evaluation.scoreboard import Scoreboard
from pitchcast.pipeline.evaluation.scores import Estimate
from pitchcast.pipeline.report.content import Section, Table
from pitchcast.pipeline.stages.context import Run

PAIRED = "Low and high bound a 95% interval over matches, each averaged over seeds."
SIGNED = dict.fromkeys(["gap", "difference", "gain", "low", "high"], "+z.4f")


def comparison_section(run: Run, board: Scoreboard) -> Section:
    rivals = [name for name in board.models[1:] if name not in BASELINES]
    members = [name for name in rivals if name in run.lineup.members]
    rows = []
    for rival in rivals:
        difference = board.paired("rps", "ensemble", rival)
        theirs = board.by_match["rps", rival].mean()
        rows.append(
            {"rival": rival, "its_rps": theirs, "ensemble_rps": theirs + difference.mean}
            | difference.columns("difference")
            | {"the_ensemble_is": _verdict(difference, "better", "worse", "not clearly different")}
        )
    items = [
        Table(
            "ensemble_against_others",
            "The ensemble's RPS against each model's, on the matches that they share",
            pd.DataFrame(rows),
            f"A negative difference favours the ensemble. {PAIRED}",
            formats=SIGNED,
            in_terminal=any(name not in {*members, "market"} for name in rivals),
        )
    ]
    if baselines := [name for name in board.models if name in BASELINES]:
        gains = [
            {"model": model, "baseline": baseline}
            | board.paired("accuracy", model, baseline).columns("difference")
            for model in ["ensemble", *members]
            for baseline in baselines
        ]
        items.append(
            Table(
                "against_baselines",
                "Accuracy against the baselines",
                pd.DataFrame(gains),
                f"In percentage points. {PAIRED}",
                formats=dict.fromkeys(SIGNED, "+.1%"),
            )
        )
    best = max(members, key=lambda name: board.paired("rps", "ensemble", name).mean)
    headline = (
        f"The best single model, in hindsight, is {best}. The ensemble's RPS differs from it by "
        f"{board.paired('rps', 'ensemble', best).text()}; lower is better."
    )
    if "rank" in baselines:
        gain = board.paired("accuracy", "ensemble", "rank")
        headline += (
            f" Its accuracy differs from picking the better-ranked club by {gain.text('+.1%')}."
        )
    return Section("Comparisons", items, order=12, headline=headline)


def contribution_section(board: Scoreboard, without: Scoreboard) -> Section:
    rows = []
    for member in without.models:
        gain = Estimate.of(without.by_match["rps", member] - board.by_match["rps", "ensemble"])
        verdict = _verdict(gain, "hurts", "helps", "makes no clear difference")
        rows.append({"member": member} | gain.columns("gain") | {"verdict": verdict})
    table = Table(
        "contributions",
        "The gain from each member",
        pd.DataFrame(rows),
        "The gain is how much the ensemble's RPS rises when the meta-learner is fitted without "
        f"that member. Members that say the same thing stand in for one another. {PAIRED}",
        formats=dict.fromkeys(SIGNED, "+z.5f"),
        in_terminal=True,
    )
    return Section("What each member adds", [table], order=13)


def _verdict(estimate: Estimate, below: str, above: str, unclear: str) -> str:
    # Two fits of one model differ by rounding, and may do so consistently.
    low, high = round(estimate.low, 6), round(estimate.high, 6)
    return below if high < 0 else above if low > 0 else unclear
