"""How the season's matches were forecast, set against what happened."""

from itertools import pairwise

import pandas as pd

from pitchcast.models.outcomes import PROBABILITIES, one_hot
from pitchcast.pipeline.report.content import Panel, Section, Table

_BANDS = [0, 0.2, 0.3, 0.4, 0.6, 1]


def record_section(record: pd.DataFrame) -> Section:
    if record.empty:
        return Section("Track record", [], order=15)
    totals = {
        "matches played": f"{len(record):,}",
        "results called right": f"{record['accuracy'].mean():.0%}",
        "RPS": f"{record['rps'].mean():.3f}",
    }
    note = (
        "Each match was forecast again from the results of earlier days. RPS is the ranked "
        "probability score, of which less is better."
    )
    priced = record.dropna(subset="market_rps")
    if len(priced):
        totals["RPS of the closing odds"] = f"{priced['market_rps'].mean():.3f}"
    if 0 < len(priced) < len(record):
        note += f" On the {len(priced):,} with closing odds, ours is {priced['rps'].mean():.3f}."
    panel = Panel("forecast/totals.html", totals, "This season so far", note)
    return Section("Track record", [panel, _calibration(record)], order=15)


def _calibration(record: pd.DataFrame) -> Table:
    chances, happened = record[PROBABILITIES].to_numpy(), one_hot(record["label"].to_numpy())
    outcomes = pd.DataFrame({"on_average": chances.ravel(), "happened": happened.ravel()})
    names = [f"{low:.0%} to {high:.0%}" for low, high in pairwise(_BANDS)]
    bands = outcomes.groupby(pd.cut(chances.ravel(), _BANDS, labels=names, include_lowest=True))
    table = bands.size().to_frame("outcomes").join(bands.mean())
    return Table(
        "season_calibration",
        "Did things happen as often as forecast?",
        table.rename_axis("chance_given").reset_index().astype({"chance_given": str}),
        "Each match has three outcomes: a home win, a draw and an away win.",
        formats=dict.fromkeys(outcomes, ".0%"),
    )
