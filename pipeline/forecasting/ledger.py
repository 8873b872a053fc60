"""The ledger stage: a record of forecasts made before the match, and their score since.

`ledger.jsonl` has one JSON object a line. Lines are only ever added.
"""

import json
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd
from filelock import FileLock

from pitchcast.models.market import implied_probabilities
from pitchcast.models.outcomes import PROBABILITIES, likeliest
from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.evaluation.scores import match_scores
from pitchcast.pipeline.execution.cache import digest
from pitchcast.pipeline.execution.storage import data_folder, write_whole
from pitchcast.pipeline.matches.schema import CLOSING_ODDS, KEYS, is_played
from pitchcast.pipeline.report.content import Section, Table
from pitchcast.pipeline.stages.context import Run

FORMAT_VERSION = 1
_FIELDS = ["format", "made_at", "config_hash", *KEYS, *PROBABILITIES]
_PAIRING = ["league", "season", "home_team", "away_team"]


def keep_ledger(run: Run, matches: pd.DataFrame) -> None:
    path = data_folder() / "ledger.jsonl"
    if run.backdated or "forecast" not in run.exports:
        entries = _parse(path, _stored(path))
        recorded = "A backdated run is not recorded." if run.backdated else ""
    else:
        entries, added = _record(path, run.exports["forecast"], _config_hash(run))
        recorded = f"{added:,} new forecasts of dated fixtures were recorded."
    scored = _scored(entries, matches[is_played(matches)])
    items: list[str | Table] = [f"{recorded} The ledger holds {len(entries):,} entries."]
    headline = ""
    if len(scored):
        items += _tables(scored)
        headline = (
            f"The ledger's forecasts of {len(scored):,} matches since played have an RPS of "
            f"{scored['rps'].mean():.4f}."
        )
    run.sections.append(Section("Track record", items, order=15, headline=headline))


def _config_hash(run: Run) -> str:
    """Of the settings that shape a forecast, and of users' own models."""
    shaping = {"information", "seed", "features", "split", "tuning", "meta_learner"}
    return digest((run.config.model_dump(include=shaping), run.lineup))[:12]


def _stored(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""


def _parse(path: Path, content: bytes) -> pd.DataFrame:
    rows = []
    for number, line in enumerate(content.splitlines(), start=1):
        if not line.strip():
            continue
        try:
            entry = json.loads(line)
            if entry["format"] > FORMAT_VERSION:
                raise InputError(f"{path}, line {number}: a later pitchcast wrote this. Upgrade.")
            entry["made_at"] = datetime.fromisoformat(entry["made_at"]).astimezone(UTC)
            entry["date"] = datetime.fromisoformat(entry["date"])
            entry |= {name: float(entry[name]) for name in PROBABILITIES}
            rows.append([entry[name] for name in _FIELDS])
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"{path}, line {number}: not a ledger entry ({error!r}). Nothing was changed. "
                "Mend or remove that line."
            ) from error
    return pd.DataFrame(rows, columns=_FIELDS)


def _record(path: Path, forecasts: pd.DataFrame, config_hash: str) -> tuple[pd.DataFrame, int]:
    new = forecasts.dropna(subset="date").round(dict.fromkeys(PROBABILITIES, 6))
    made_at = datetime.now(UTC).isoformat(timespec="seconds")
    new = new.assign(format=FORMAT_VERSION, made_at=made_at, config_hash=config_hash)[_FIELDS]
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        content = _stored(path)
        # Saying the same again adds nothing.
        latest = _parse(path, content).drop_duplicates(KEYS, keep="last")
        standing = set(latest[_FIELDS[2:]].itertuples(index=False))
        new = new[[row not in standing for row in new[_FIELDS[2:]].itertuples(index=False)]]
        if len(new):
            entries = new.assign(date=new["date"].dt.strftime("%Y-%m-%d")).to_dict("records")
            if content and not content.endswith(b"\n"):
                content += b"\n"
            content += "".join(f"{json.dumps(entry)}\n" for entry in entries).encode()
            # Replaced whole, because a crash during a plain append would tear the last line.
            write_whole(path, content)
    return _parse(path, content), len(new)


def _scored(entries: pd.DataFrame, played: pd.DataFrame) -> pd.DataFrame:
    """The last entry made before each played match's day, with its scores."""
    if entries.empty:
        return entries
    results = played.reindex(columns=[*KEYS, "home_goals", "away_goals", *CLOSING_ODDS])
    pairs = entries.reset_index(names="entry").merge(results, on=_PAIRING, suffixes=("_listed", ""))
    pairs = pairs[pairs["made_at"].dt.tz_localize(None) < pairs["date"]]
    # Where a pairing recurs in a season, an entry belongs to the match nearest its listed date.
    pairs = pairs.assign(closeness=-(pairs["date"] - pairs["date_listed"]).abs())
    pairs = pairs.sort_values("closeness").drop_duplicates("entry", keep="last")
    last = pairs.sort_values(["made_at", "closeness", "entry"]).drop_duplicates(KEYS, keep="last")
    truth = ((last["home_goals"] - last["away_goals"]).clip(-1, 1) + 1).to_numpy()
    ours, market = last[PROBABILITIES].to_numpy(), implied_probabilities(last[CLOSING_ODDS])
    scores = match_scores(ours, likeliest(ours), truth)
    gap = scores["rps"] - match_scores(market, likeliest(market), truth)["rps"]
    return last.assign(**scores, market_gap=gap).sort_values("date", ascending=False)


def _tables(scored: pd.DataFrame) -> list[Table]:
    groups = scored.groupby(["league", "config_hash"])
    means = groups[["accuracy", "rps", "log_loss", "market_gap"]].mean()
    shown = [*KEYS, *PROBABILITIES, "home_goals", "away_goals", "rps", "config_hash"]
    matches = scored[shown].assign(made_at=scored["made_at"].map(pd.Timestamp.isoformat))
    return [
        Table(
            "ledger_scores",
            "Scores of the recorded forecasts",
            groups.size().to_frame("matches").join(means).reset_index(),
            "Each match counts once, with the last forecast made before its day (UTC).",
            formats={"accuracy": ".1%", "market_gap": "+.4f"},
        ),
        Table(
            "ledger_matches",
            "The latest of them",
            matches,
            formats=dict.fromkeys(PROBABILITIES, ".0%") | {"home_goals": "g", "away_goals": "g"},
            page_rows=10,
        ),
    ]
