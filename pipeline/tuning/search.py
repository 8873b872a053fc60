"""Grid search, with successive halving for networks.

Halving (Jamieson and Talwalkar, 2016) trains every candidate a little, keeps the best third, and
repeats with three times the allowance. Ours is an allowance of arithmetic, not of epochs, because
the networks of one grid differ a thousandfold in cost. Unlike seconds, arithmetic is repeatable.
"""

import itertools
import math
from bisect import bisect_right
from collections.abc import Generator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from pitchcast.pipeline.config.learning import TuningSettings
from pitchcast.pipeline.execution.workers import Workers
from pitchcast.pipeline.stacking.samples import Sample, Task
from pitchcast.pipeline.tuning.learner import Learner
from pitchcast.pipeline.tuning.trial import Trial, trial

_THINNING = 3
# In multiplications: the first round's allowance, and the fixed cost of a training step.
_FIRST_ALLOWANCE = 5e8
_STEP_COST = 80_000


@dataclass(frozen=True)
class Tuned:
    learner: Learner
    """With the chosen settings."""
    log: pd.DataFrame | None = None
    """A row for each candidate, best first: its settings, its score and how far it was trained."""
    searched: tuple[str, ...] = ()
    in_turn: tuple[str, ...] = ()


@dataclass
class _Candidate:
    params: dict[str, Any]
    varied: str
    bulk: int = 0
    epoch_cost: float = 1
    scores: list[float] = field(default_factory=list)
    state: bytes | None = None

    @property
    def best_step(self) -> int:
        return int(np.argmax(self.scores))

    def standing(self) -> tuple[float, int, int]:
        """Sorts the best first, and among equals the smaller."""
        return -self.scores[self.best_step], self.bulk, self.best_step


# A bracket yields each round's jobs and is sent their results, so that all searches share rounds.
_Bracket = Generator[list[partial[Trial]], list[Trial], None]


class _Search:
    """One learner's search."""

    def __init__(
        self,
        learner: Learner,
        task: Task,
        truth: np.ndarray,
        seed: int,
        rules: TuningSettings,
    ) -> None:
        self.learner, self.task, self.rules = learner, task, rules
        self.truth, self.seed = truth, seed
        self.grid = {name: _rising(values) for name, values in learner.grid.items()}
        can = learner.can
        self.grows, self.is_network = can.grows, can.role == "network" and bool(can.grows)
        self.sizes = self.grid.pop(self.grows, [])
        self.in_turn = [name for name in learner.in_turn if name in self.grid]
        # Settings that wait for their turn start from `params`, or from the model's default.
        self.start = {
            name: learner.params.get(
                name, getattr(learner.member().estimator, name, self.grid[name][0])
            )
            for name in self.in_turn
        }
        self.tried: list[_Candidate] = []

    def brackets(self) -> list[_Bracket]:
        crossed = {name: values for name, values in self.grid.items() if name not in self.in_turn}
        points = [
            dict(zip(crossed, point, strict=True)) for point in itertools.product(*crossed.values())
        ]
        if self.in_turn:
            return [self._one_by_one(point | self.start) for point in points]
        return [self._race([self._enter(point) for point in points])]

    def result(self) -> Tuned:
        ranked = sorted(self.tried, key=_Candidate.standing)
        rows = [row for candidate in ranked for row in self._log_rows(candidate)]
        chosen = {name: rows[0][name] for name in self.learner.grid}
        return Tuned(
            self.learner.with_params(chosen), pd.DataFrame(rows), tuple(chosen), tuple(self.in_turn)
        )

    def _one_by_one(self, params: dict[str, Any]) -> _Bracket:
        for name in self.in_turn:
            rivals = [self._enter(params | {name: value}, name) for value in self.grid[name]]
            yield from self._race(rivals)
            params = min(rivals, key=_Candidate.standing).params

    def _race(self, rivals: list[_Candidate]) -> _Bracket:
        halves = self.rules.halving and self.is_network and len(rivals) > 1
        for round_number in itertools.count():
            allowance = _FIRST_ALLOWANCE * self.rules.effort * _THINNING**round_number
            jobs = []
            for each in rivals:
                affordable = bisect_right(self.sizes, allowance / each.epoch_cost)
                end = max(affordable, len(each.scores) + 1) if halves else len(self.sizes)
                sizes = self.sizes[len(each.scores) : end]
                if sizes or not each.scores:
                    jobs.append((each, self._job(each, sizes)))
            if not jobs:
                break
            trials = yield [job for _, job in jobs]
            for (each, _), done in zip(jobs, trials, strict=True):
                each.scores += done.scores
                each.state = done.state
            if len(rivals) == 1:
                break
            rivals = sorted(rivals, key=_Candidate.standing)[: math.ceil(len(rivals) / _THINNING)]

    def _job(self, candidate: _Candidate, sizes: list[int]) -> partial[Trial]:
        member = self.learner.with_params(candidate.params).member(self.seed)
        scoring = self.task, self.truth, self.rules.metric
        return partial(trial, member, *scoring, sizes, candidate.state)

    def _enter(self, params: dict[str, Any], varied: str = "") -> _Candidate:
        candidate = _Candidate(params, varied)
        if self.is_network and isinstance(self.task, Sample):
            network = self.learner.with_params(params).member().estimator
            rows, features = len(self.task.fit_rows), len(self.task.preprocessor.columns)
            steps = math.ceil(rows / (network.batch_size or rows))
            candidate.bulk = network.multiplications(features)
            arithmetic = rows * network.template().multiplications(features)
            candidate.epoch_cost = arithmetic + steps * _STEP_COST
        self.tried.append(candidate)
        return candidate

    def _log_rows(self, candidate: _Candidate) -> list[dict[str, Any]]:
        """A network is logged at its best epoch, and a forest at every size."""
        scores, is_network = candidate.scores, self.is_network
        steps = sorted(range(len(scores)), key=lambda step: -scores[step])
        rows = []
        for step in steps[:1] if is_network else steps:
            row = candidate.params | ({self.grows: self.sizes[step]} if self.sizes else {})
            row[self.rules.metric] = abs(scores[step])
            if is_network and self.sizes:
                row["epochs_trained"] = self.sizes[len(scores) - 1]
            rows.append(row | ({"varied": candidate.varied} if candidate.varied else {}))
        return rows


def search(
    learners: Mapping[str, Learner],
    tasks: Mapping[str, Task],
    truth: np.ndarray,
    rules: TuningSettings,
    seed: int,
    workers: Workers,
    description: str,
) -> dict[str, Tuned]:
    """Tune each learner that has a grid, on the task of the same name."""
    searched = {name: learner for name, learner in learners.items() if learner.grid}

    def run_searches() -> dict[str, Tuned]:
        searches = {
            name: _Search(learner, tasks[name], truth, seed, rules)
            for name, learner in searched.items()
        }
        waiting = {each: next(each) for one in searches.values() for each in one.brackets()}
        for number in itertools.count(1):
            if not waiting:
                break
            jobs = [job for own in waiting.values() for job in own]
            trials = iter(workers.map(jobs, f"{description}, round {number}"))
            for bracket, own in list(waiting.items()):
                try:
                    waiting[bracket] = bracket.send([next(trials) for _ in own])
                except StopIteration:
                    del waiting[bracket]
        return {name: one.result() for name, one in searches.items()}

    found = workers.cache.remember((search, searched, tasks, truth, seed, rules), run_searches)
    # A cached search may have been run under other names.
    return {
        name: replace(found[name], learner=learner.with_params(found[name].learner.params))
        if name in found
        else Tuned(learner)
        for name, learner in learners.items()
    }


def _rising(values: list[Any]) -> list[Any]:
    """Numbers are tried from the smallest, which therefore wins ties."""
    return sorted(set(values)) if all(isinstance(v, int | float) for v in values) else values
