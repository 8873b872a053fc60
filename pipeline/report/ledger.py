"""The report's account of the ledger."""

import pandas as pd
from scipy import stats

from pitchcast.models.outcomes import PROBABILITIES
from pitchcast.pipeline.forecasting.track_record import TrackRecord
from pitchcast.pipeline.matches.schema import GOALS, KEYS
from pitchcast.pipeline.report.content import Content, RunInfo, Section, Table

_GROUPS = ["league", "config_hash"]


def describe_ledger(info: RunInfo, record: TrackRecord) -> Content:
    items: list[str | Table] = [_status(info, record)]
    headline = ""
    if len(record.scored):
        latest = record.scored.drop_duplicates(KEYS, keep="last")
        priced = record.scored.dropna(subset="closing_line_value")
        items.append(_scores(record.scored))
        items += [_closing_line_value(priced)] if len(priced) else []
        items.append(_matches(latest))
        headline = (
            f"The ledger's forecasts of {len(latest):,} matches since played have an RPS of "
            f"{latest['rps'].mean():.4f}."
        )
    return Content([Section("Track record", items, order=15, headline=headline)])


def _status(info: RunInfo, record: TrackRecord) -> str:
    # The page may be published, so the ledger's path is left to the terminal's warning.
    if record.failure:
        return f"The ledger could not be used ({record.failure}), so nothing was recorded."
    size = f"The ledger holds {record.entries:,} entries."
    if record.added is not None:
        return f"{record.added:,} new forecasts of dated fixtures were recorded. {size}"
    return f"A backdated run is not recorded. {size}" if info.backdated else size


def _scores(scored: pd.DataFrame) -> Table:
    groups = scored.groupby(_GROUPS)
    means = groups[["accuracy", "rps", "log_loss", "market_gap"]].mean()
    return Table(
        "ledger_scores",
        "Scores of the recorded forecasts",
        groups.size().to_frame("matches").join(means).reset_index(),
        "Each match counts once for a config, with the last forecast made before its day (UTC).",
        formats={"accuracy": ".1%", "market_gap": "+.4f"},
    )


def _closing_line_value(priced: pd.DataFrame) -> Table:
    groups = priced.groupby(_GROUPS)
    values = groups["closing_line_value"]
    reach = stats.t.ppf(0.975, values.size() - 1) * values.sem()
    shares = {
        "closing_line_value": values.mean(),
        "low": values.mean() - reach,
        "high": values.mean() + reach,
        "any_outcome": groups["any_outcome_value"].mean(),
    }
    return Table(
        "ledger_closing_line_value",
        "Closing-line value",
        pd.DataFrame({"matches": values.size()} | shares).reset_index(),
        "For the outcome that each forecast rated highest against its recorded odds: those odds "
        "times the closing probability, minus 1. Low and high bound a 95% interval. 'Any outcome' "
        "is what a choice with no skill would get. This tests the forecasts, and is not advice.",
        formats=dict.fromkeys(shares, "+.1%"),
    )


def _matches(latest: pd.DataFrame) -> Table:
    latest = latest.sort_values("date", ascending=False, kind="stable")
    shown = latest[[*KEYS, *PROBABILITIES, *GOALS, "rps", "config_hash"]]
    return Table(
        "ledger_matches",
        "The latest of them",
        shown.assign(made_at=latest["made_at"].map(pd.Timestamp.isoformat)),
        formats=dict.fromkeys(PROBABILITIES, ".0%") | dict.fromkeys(GOALS, "g"),
        page_rows=10,
    )
