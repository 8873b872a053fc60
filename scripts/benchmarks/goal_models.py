"""The goal models beside penaltyblog, on the same matches. A wrong answer stops the benchmark."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from math import log
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from penaltyblog import models as peer

from benchmarks.timing import Measurement, best_seconds
from pitchcast.models import goals, ratings
from pitchcast.models.goals.goal_model import GoalModel
from pitchcast.pipeline.sources import read_matches

Result = TypeVar("Result")

PEERS = {
    goals.Poisson: peer.PoissonGoalsModel,
    goals.DixonColes: peer.DixonColesGoalModel,
    goals.ZeroInflatedPoisson: peer.ZeroInflatedPoissonGoalsModel,
    goals.NegativeBinomial: peer.NegativeBinomialGoalModel,
    goals.BivariatePoisson: peer.BivariatePoissonGoalModel,
}
DECAY_PER_DAY = 0.0018
WINDOW_DAYS = 1826
# A fit with no penalty, on every match, is the one that the peer makes.
UNPENALISED = {"half_life_days": None, "window_days": None, "shrinkage": 0}
DECAYING = UNPENALISED | {"half_life_days": log(2) / DECAY_PER_DAY}


def measure(data: Path) -> Iterator[Measurement]:
    england, _ = read_matches(str(data / "football-data" / "*" / "E[012].csv"))
    england = england[england["home_goals"].notna() & (england["season"] <= "2025/26")]
    top = england[england["league"] == "E0"]
    check_agreement(top.tail(380))
    check_agreement(top.tail(1900))
    # The Premier League alone has too few matches for the largest size.
    for matches in (top.tail(380), top.tail(1900), england[england["league"] <= "E1"].tail(19_000)):
        yield from map(partial(cold_fit, matches), PEERS)
    yield from weekly_refits(top)
    yield from walks(england)


def check_agreement(matches: pd.DataFrame) -> None:
    """Poisson and Dixon-Coles give the peer's probabilities to 0.001, with and without decay."""
    fixtures = matches.tail(380)
    for family in (goals.Poisson, goals.DixonColes):
        for settings in (UNPENALISED, DECAYING):
            # The peer's own Dixon-Coles gradient does not lead to the maximum.
            theirs = peer_fit(family, matches, decay=settings is DECAYING, use_gradient=False)
            pairs = zip(fixtures["home_team"], fixtures["away_team"], strict=True)
            expected = [theirs.predict(home, away).home_draw_away for home, away in pairs]
            gap = np.abs(family(**settings).fit(matches).predict_proba(fixtures) - expected).max()
            if not gap <= 0.001:
                raise RuntimeError(f"{family.__name__} is {gap} from the peer with {settings}")


def cold_fit(matches: pd.DataFrame, family: type[GoalModel]) -> Measurement:
    ours, seconds = timed(lambda: family(**UNPENALISED).fit(matches))
    repeats = 3 if len(matches) < 1000 else 1
    theirs, peer_seconds = timed(lambda: peer_fit(family, matches, decay=False), repeats)
    check_likelihood(ours, theirs)
    name = f"Fit {family.__name__}, {len(matches):,} matches"
    return Measurement(name, seconds, peer_seconds=peer_seconds, target="3 times faster")


def weekly_refits(matches: pd.DataFrame) -> Iterator[Measurement]:
    """A refit each Tuesday from 2019/20 on, to the five years before, if the week has a match."""
    fixtures = matches[matches["season"] >= "2019/20"]
    fixtures = fixtures.assign(date=fixtures["date"].dt.to_period("W-MON").dt.start_time)
    earlier = (matches[matches["date"] < tuesday] for tuesday in fixtures["date"].unique())
    reach = pd.Timedelta(days=WINDOW_DAYS)
    windows = [rows[rows["date"] >= rows["date"].max() - reach] for rows in earlier]
    model = partial(goals.DixonColes, **DECAYING | {"window_days": WINDOW_DAYS})

    ours, seconds = timed(lambda: [model().fit(window) for window in windows])
    theirs, peer_seconds = timed(
        lambda: [peer_fit(goals.DixonColes, window, decay=True) for window in windows], 1
    )
    for pair in zip(ours, theirs, strict=True):
        check_likelihood(*pair)
    name = f"{len(windows)} weekly Dixon-Coles refits"
    beside_peer = partial(Measurement, peer_seconds=peer_seconds, target="10 times faster")
    yield beside_peer(f"{name}, by fit", seconds)
    walk = partial(model().walk_forward, matches, fixtures)
    yield beside_peer(f"{name} and their forecasts, by walk_forward", best_seconds(walk))


def walks(matches: pd.DataFrame) -> Iterator[Measurement]:
    """Every Premier League match day, learning from three divisions: 3 seasons, then 30."""
    seasons = sorted(matches["season"].unique())
    models = (
        *(goals.DixonColes, ratings.BradleyTerry, ratings.Davidson),
        *(ratings.Elo, ratings.PiRatings),
    )
    for model in models:
        for count in (3, 30):
            fixtures = matches[(matches["league"] == "E0") & (matches["season"] >= seasons[-count])]
            seconds = best_seconds(partial(model().walk_forward, matches, fixtures), repeats=1)
            yield Measurement(f"Walk {model.__name__}, {len(fixtures):,} fixtures", seconds)


def peer_fit(
    family: type[GoalModel], matches: pd.DataFrame, *, decay: bool, use_gradient: bool = True
) -> Any:
    columns = ("home_goals", "away_goals", "home_team", "away_team")
    age = (matches["date"].max() - matches["date"]).dt.days.to_numpy()
    weights = np.exp(-DECAY_PER_DAY * age) if decay else None
    model = PEERS[family](*(matches[name].to_numpy(copy=True) for name in columns), weights=weights)
    with warnings.catch_warnings(action="ignore"):
        model.fit(use_gradient=use_gradient)
    return model


def check_likelihood(ours: GoalModel, theirs: Any) -> None:
    # Far above the peer's would be a different likelihood, not a better fit.
    if not -1e-4 <= ours.log_likelihood_ - theirs.loglikelihood <= 0.01 * -theirs.loglikelihood:
        raise RuntimeError(
            f"{ours} has log-likelihood {ours.log_likelihood_}, the peer {theirs.loglikelihood}"
        )


def timed(work: Callable[[], Result], repeats: int = 3) -> tuple[Result, float]:
    results: list[Result] = []
    seconds = best_seconds(lambda: results.append(work()), repeats=repeats)
    return results[-1], seconds
