"""The answer of `pitchcast audit`."""

from collections.abc import Sequence

import pandas as pd

from pitchcast.pipeline.report.content import Table


def describe_audit(checks: pd.DataFrame, leaks: Sequence[str]) -> list[str | Table]:
    """A row for each feature and model, with the first test that it failed."""
    failed = checks["test"].where(checks["moved"] > 0)
    groups = checks.assign(failed=failed).groupby(["league", "kind", "name"], sort=False)
    summary = groups.agg(
        tests=("test", "size"),
        checked=("checked", "sum"),
        moved=("moved", "sum"),
        largest=("largest", "max"),
        failed=("failed", "first"),
    ).reset_index()
    table = Table(
        "audit", "Look-ahead audit", summary, formats={"largest": ".2g"}, page_rows=len(summary)
    )
    verdict = "Nothing was seen to look ahead."
    if leaks:
        verdict = (
            f"These depend on the future: {', '.join(leaks)}. The first is the likely cause: it "
            "reads its own match day or later, or is random without a seed."
        )
    return [table, f"\nTests: {'; '.join(checks['test'].unique())}.", verdict]
