"""The backtest with team news: its time and, when run as a program, its scores at each level.

cd scripts && python -m benchmarks.team_news FOLDER
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks.timing import Measurement, cold_and_cached
from pitchcast.models.market import implied_probabilities
from pitchcast.models.outcomes import PROBABILITIES, one_hot, result_labels
from pitchcast.models.scores import ranked_probability_score
from pitchcast.pipeline import run
from pitchcast.pipeline.evaluation.intervals import Estimate
from pitchcast.pipeline.matches.schema import CLOSING_ODDS, GOALS, ODDS
from pitchcast.pipeline.sources import read_matches

PERIODS = ("2019/20..2024/25", "2023/24..2024/25")
_FIXTURE = ["date", "home_team"]


def measure(data: Path) -> Iterator[Measurement]:
    arguments = ["run", "backtest", "--matches", data / "football-data"]
    arguments += ["--set", f"players.files=[{data / 'epl-players.parquet'}]"]
    arguments += ["--set", "team_news=lineups"]
    with tempfile.TemporaryDirectory() as home:
        name = "run backtest, with line-ups"
        yield from cold_and_cached(name, *arguments, home=Path(home), targets=("30 s", ""))


def forecasts_at(level: str, data: Path) -> dict[str, pd.DataFrame]:
    """Each model's probabilities in the backtest, by fixture."""
    settings = {"team_news": level, "players.files": [data / "epl-players.parquet"]}
    settings["stages"] = ["matches", "features", "split", "tune", "stack", "evaluate"]
    with tempfile.TemporaryDirectory() as out:
        result = run("backtest", matches=data / "football-data", set=settings, out=out)
    by_model = result.tables["predictions"].set_index(_FIXTURE).groupby("model")
    return {model: own[PROBABILITIES] for model, own in by_model}


def print_scores(data: Path) -> None:
    levels = {level: forecasts_at(level, data) for level in ("none", "availability", "lineups")}
    for seasons in PERIODS:
        matches, _ = read_matches(f"{data}/football-data/*/E0.csv", seasons=seasons)
        print(f"\n{seasons}, {len(matches):,} matches")
        print(*_table(matches.set_index(_FIXTURE), levels), sep="\n")


def _table(matches: pd.DataFrame, levels: dict[str, dict[str, pd.DataFrame]]) -> Iterator[str]:
    happened = one_hot(result_labels(*matches[GOALS].to_numpy().T))
    market = ranked_probability_score(implied_probabilities(matches[CLOSING_ODDS]), happened)
    closing = implied_probabilities(matches[CLOSING_ODDS], "power")
    blind = {
        name: ranked_probability_score(own.loc[matches.index].to_numpy(), happened)
        for name, own in levels["none"].items()
        if name not in {"ensemble", "market"}
    }
    best = min(blind, key=lambda name: blind[name].mean())
    rows = {level: own["ensemble"].loc[matches.index].to_numpy() for level, own in levels.items()}
    rows["Pre-closing odds"] = implied_probabilities(matches[ODDS])
    yield f"| team_news | Gap | Distance | RPS minus {best}'s (95% interval) |\n|---|--:|--:|--:|"
    for name, probabilities in rows.items():
        scores = ranked_probability_score(probabilities, happened)
        distance = ranked_probability_score(probabilities, closing).mean()
        paired = Estimate.of(scores - blind[best])
        interval = f"{paired.mean:+.5f} ({paired.low:+.5f} to {paired.high:+.5f})"
        yield f"| {name} | {(scores - market).mean():.4f} | {distance:.5f} | {interval} |"


if __name__ == "__main__":
    print_scores(Path(sys.argv[1]).resolve())
