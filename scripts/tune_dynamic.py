"""Fit, score and check the dynamic model's constants, on its development years alone.

    python scripts/tune_dynamic.py fit DATA         fit every constant from a neutral start
    python scripts/tune_dynamic.py score DATA       RPS on the development years
    python scripts/tune_dynamic.py coverage DATA    how often intervals of final points hold
    python scripts/tune_dynamic.py held-out DATA    RPS of clubs and nations on the later years

DATA is a folder with football-data/, football-data-extra/, epl-xg.csv, world/spi-matches.csv and
world/international-results.csv. Development years end with 2016/17 for leagues, with June 2019 for
links between them, and with 2017 for nations. Only `held-out` sees anything later.
"""

import argparse
import json
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from math import isinf
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dynamic_constants import cups, leagues, seasons, start
from dynamic_constants.fitting import Trial, errors, market, outcomes
from pitchcast.models.dynamic.tuning import Constants, read_constants
from pitchcast.models.outcomes import PROBABILITIES
from pitchcast.models.threads import one_thread
from pitchcast.pipeline.sources import read_matches

SHIPPED = Path(__file__).parents[1] / "models" / "dynamic" / "constants.json"
CLUBS_UNTIL, NATIONS_UNTIL = "2019-07-01", "2018-01-01"
JUDGED_FROM = "2010"

LEAGUES = ("football-data", "football-data-extra")
CLUBS, NATIONS = "world/spi-matches.csv", "world/international-results.csv"


def results(
    data: Path, *names: str, seasons: str | None = None, before: str = "2100"
) -> pd.DataFrame:
    matches, _ = read_matches([data / name for name in names], seasons=seasons)
    return matches[matches["home_goals"].notna() & (matches["date"] < before)]


def fit(data: Path, file: Path) -> None:
    played = results(data, *LEAGUES, seasons="..2016/17")
    with_xg = results(data, "football-data/*/E0.csv", "epl-xg.csv", seasons="..2016/17")
    clubs = results(data, CLUBS, before=CLUBS_UNTIL)
    stages: list[tuple[str, Callable[[Constants, pd.DataFrame], Constants], pd.DataFrame]] = [
        ("pace", leagues.fit_pace, played),
        *((level, partial(leagues.fit_level, level), played) for level in leagues.SIGNALS),
        ("xg", cups.fit_xg, clubs),
        ("clubs", cups.fit_clubs, clubs),
        ("nations", cups.fit_nations, results(data, NATIONS, before=NATIONS_UNTIL)),
        ("xg beside shots", cups.fit_xg_beside_shots, with_xg),
        *(
            (f"spread, {level}", partial(seasons.fit_spread, level), played)
            for level in leagues.SIGNALS
        ),
    ]
    constants = start.neutral()
    for name, stage, matches in stages:
        print(name, flush=True)
        constants = stage(constants, matches)
    write(constants, file)


def write(constants: Constants, file: Path) -> None:
    def rounded(value: Any) -> Any:
        if isinstance(value, dict):
            # JSON has no infinity, and it is the default wherever it occurs.
            kept = (
                item
                for item in value.items()
                if not (isinstance(item[1], float) and isinf(item[1]))
            )
            return {key: rounded(each) for key, each in kept}
        if isinstance(value, tuple | list):
            return [rounded(each) for each in value]
        return float(f"{value:.3g}") if isinstance(value, float) else value

    file.write_text(json.dumps(rounded(asdict(constants)), indent=1) + "\n")


def rps(probabilities: np.ndarray, matches: pd.DataFrame) -> np.ndarray:
    return (errors(probabilities, outcomes(matches)).reshape(-1, 2) ** 2).mean(axis=1)


def walked_rps(model: Trial, matches: pd.DataFrame, asked: pd.DataFrame) -> np.ndarray:
    fixtures = asked.filter([*seasons.KEYS, "neutral"])
    return rps(model.walk_forward(matches, fixtures)[PROBABILITIES].to_numpy(), asked)


def show(name: str, ours: np.ndarray, theirs: np.ndarray | None = None) -> None:
    line = f"{name:24} {len(ours):6} matches  RPS {ours.mean():.5f}"
    if theirs is not None:
        gap, margin = (ours - theirs).mean(), 1.96 * (ours - theirs).std() / len(ours) ** 0.5
        line += f"  gap {gap:.5f} ({gap - margin:.5f} to {gap + margin:.5f})"
    print(line, flush=True)


def score(data: Path, file: Path) -> None:
    """Gaps are to the odds for leagues, and to FiveThirtyEight for clubs."""
    constants, played = (
        read_constants(file.read_bytes()),
        results(data, *LEAGUES, seasons="..2016/17"),
    )
    for level, signals in leagues.SIGNALS.items():
        asked = played[(played["season"] >= JUDGED_FROM) & ~np.isnan(market(played)[:, 0])]
        asked = asked[asked["home_shots"].notna()] if level == "stats" else asked
        ours = pd.Series(np.nan, asked.index)
        for country in leagues.countries(played):
            if len(own := asked[asked.index.isin(country.index)]):
                ours[own.index] = walked_rps(Trial(constants, signals), country, own)
        theirs, in_england = rps(market(asked), asked), asked["league"] == "E0"
        show(level, ours.to_numpy(), theirs)
        show(f"{level}, E0", ours[in_england].to_numpy(), theirs[in_england])
    score_clubs(constants, results(data, CLUBS, before=CLUBS_UNTIL), "2018-07-01")
    score_nations(constants, results(data, NATIONS, before=NATIONS_UNTIL), JUDGED_FROM)


def held_out(data: Path, file: Path) -> None:
    constants = read_constants(file.read_bytes())
    score_clubs(constants, results(data, CLUBS), CLUBS_UNTIL)
    score_nations(constants, results(data, NATIONS, before="2026"), NATIONS_UNTIL)


def score_clubs(constants: Constants, matches: pd.DataFrame, since: str) -> None:
    asked = matches[matches["date"] >= since]
    ours, theirs = (
        walked_rps(Trial(constants), matches, asked),
        rps(asked[PROBABILITIES].to_numpy(), asked),
    )
    in_europe = asked["league"].isin(["UCL", "UEL", "UECL"])
    show("clubs", ours, theirs)
    show("clubs, UEFA", ours[in_europe], theirs[in_europe])


def score_nations(constants: Constants, matches: pd.DataFrame, since: str) -> None:
    show("nations", walked_rps(Trial(constants), matches, matches[matches["date"] >= since]))


def coverage(data: Path, file: Path) -> None:
    constants, played = (
        read_constants(file.read_bytes()),
        results(data, *LEAGUES, seasons="..2016/17"),
    )
    # These play a plain double round robin.
    plain = played[played["league"].isin(["E0", "E1", "D1", "D2", "N1", "P1"])]
    for level in leagues.SIGNALS:
        print(f"\n{level}\n{seasons.coverage(constants, plain, level, JUDGED_FROM).round(2)}")


def main() -> None:
    tasks = {"fit": fit, "score": score, "coverage": coverage, "held-out": held_out}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("task", choices=tasks)
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "--constants",
        type=Path,
        default=SHIPPED,
        help="the file to write or read; by default the model's own",
    )
    arguments = parser.parse_args()
    with one_thread():
        tasks[arguments.task](arguments.data, arguments.constants)


if __name__ == "__main__":
    main()
