"""The report on the steps from another config to this one."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import pandas as pd

from pitchcast.pipeline.evaluation.comparison import Comparison, ScoredRun
from pitchcast.pipeline.report.content import Content, Section, Table


def describe_steps(runs: Sequence[ScoredRun], changes: Mapping[str, Sequence[str]]) -> Content:
    """`runs` holds the start, and then a run for each of `changes`."""
    rows = [_scores(runs[0])]
    for before, after in pairwise(runs):
        change = Comparison.of([before, after]).table().set_index("metric").loc["rps"]
        found = change[["difference", "low", "high", "verdict"]].to_dict()
        rows.append(_scores(after) | found | {"settings": ", ".join(changes[after.name])})
    table = Table(
        "steps",
        "Each step keeps the changes before it",
        pd.DataFrame(rows),
        "The difference is in RPS, from the step before, on the test matches that the two share. "
        "Lower is better. Intervals count matches and seeds. What a change buys depends on those "
        "that came before it.",
        formats={"accuracy": ".1%"} | dict.fromkeys(["difference", "low", "high"], "+z.4f"),
        in_terminal=True,
    )
    largest = min(rows[1:], key=lambda row: row["difference"])
    headline = (
        f"From {runs[0].name} to this config, RPS goes from {rows[0]['rps']:.4f} to "
        f"{rows[-1]['rps']:.4f}. The best step is {largest['step']} ({largest['difference']:+.4f})."
    )
    return Content([Section("What each change bought", [table], order=11, headline=headline)])


def _scores(run: ScoredRun) -> dict:
    means = {metric: run.scores[metric].mean().mean() for metric in ("accuracy", "rps")}
    return {"step": run.name, "matches": len(run.scores), **means}
