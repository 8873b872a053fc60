"""Paired comparisons of the ensemble: with other models, and with itself less a member."""

import math
from collections.abc import Mapping, Sequence

import pandas as pd

from pitchcast.models.baselines import BASELINES
from pitchcast.pipeline.config.base import SeasonSpan
from pitchcast.pipeline.evaluation.intervals import Estimate
from pitchcast.pipeline.evaluation.scoreboard import Scoreboard
from pitchcast.pipeline.report.content import RunInfo, Section, Table
from pitchcast.pipeline.report.preparation import span

PAIRED = "Low and high bound a 95% interval over matches and seeds."
SIGNED = dict.fromkeys(["gap", "difference", "gain", "low", "high"], "+z.4f")
NEEDS_SEEDS = "needs more seeds"


def seed_advice(board: Scoreboard) -> str:
    """A sentence for a headline, if some intervals are missing."""
    if not board.lacks_seeds("ensemble"):
        return ""
    return " The stack is random, so one seed gives no interval: set seeds to 3 or more."


def comparison_section(info: RunInfo, board: Scoreboard, members: Sequence[str]) -> Section:
    rivals = [name for name in board.models[1:] if name not in BASELINES]
    outsiders = [name for name in rivals if name not in {*members, "market"}]
    items = [
        Table(
            "ensemble_against_others",
            "The ensemble's RPS against each model's, on the matches that they share",
            pd.DataFrame([_against(board, rival, board.seasons.index) for rival in rivals]),
            f"A negative difference favours the ensemble. {PAIRED}",
            formats=SIGNED,
            in_terminal=bool(outsiders),
        )
    ]
    if parts := _outsiders_by_part(info, board, outsiders):
        title = "The same for other people's forecasts, by period and competition"
        items.append(Table("against_outside", title, pd.DataFrame(parts), formats=SIGNED))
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
    return Section("Comparisons", items, order=12, headline=headline + seed_advice(board))


def contribution_section(gains: Mapping[str, Estimate]) -> Section:
    rows = [
        {"member": member}
        | gain.columns("gain")
        | {"verdict": _verdict(gain, "hurts", "helps", "makes no clear difference")}
        for member, gain in gains.items()
    ]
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


def period_matches(info: RunInfo, board: Scoreboard, matches: pd.Index) -> dict[str, pd.Index]:
    """All these matches, and those of each of `evaluate.periods`, under their span of seasons."""
    seasons = board.seasons[matches]
    every = sorted(seasons.unique())
    periods = [[s for s in every if s in SeasonSpan.parse(p)] for p in info.config.evaluate.periods]
    return {span(chosen): matches[seasons.isin(chosen)] for chosen in [every, *periods] if chosen}


def _against(board: Scoreboard, rival: str, matches: pd.Index) -> dict[str, object]:
    difference = board.paired("rps", "ensemble", rival, matches)
    scores = board.by_match["rps"].loc[matches, ["ensemble", rival]].dropna().mean()
    return (
        {"rival": rival, "its_rps": scores[rival], "ensemble_rps": scores["ensemble"]}
        | difference.columns("difference")
        | {"the_ensemble_is": _verdict(difference, "better", "worse", "not clearly different")}
    )


def _outsiders_by_part(
    info: RunInfo, board: Scoreboard, outsiders: Sequence[str]
) -> list[dict[str, object]]:
    rows, leagues = [], board.test.groupby("match")["league"].first()
    for rival in outsiders:
        shared = board.by_match["rps", rival].dropna().index
        periods = period_matches(info, board, shared)
        rows += [
            {"seasons": seasons, "competition": "all"} | _against(board, rival, matches)
            for seasons, matches in periods.items()
        ]
        seasons, matches = list(periods.items())[-1]
        if leagues[matches].nunique() > 1:
            rows += [
                {"seasons": seasons, "competition": league} | _against(board, rival, own)
                for league, own in matches.groupby(leagues[matches]).items()
            ]
    return rows if len(rows) > len(outsiders) else []


def _verdict(estimate: Estimate, below: str, above: str, unclear: str) -> str:
    if math.isnan(estimate.standard_error) and estimate.matches > 1:
        return NEEDS_SEEDS
    return {-1: below, 1: above, 0: unclear}[estimate.sign]
