"""Searches over a grid or a budget of trials, with successive halving for networks.

Halving (Jamieson and Talwalkar, 2016) trains every candidate a little, keeps the best third, and
repeats with three times the allowance. Ours is an allowance of arithmetic, not of epochs, because
the networks of one grid differ a thousandfold in cost. Unlike seconds, arithmetic is repeatable.
Whatever the allowance, a network trains on until it can be judged.
"""

import itertools
import math
from bisect import bisect_right
from collections.abc import Generator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from importlib import metadata
from typing import Any

import numpy as np
import pandas as pd

from pitchcast.pipeline.config.search import Dimension, Range, TuningSettings, are_numbers
from pitchcast.pipeline.execution.workers import Workers
from pitchcast.pipeline.tuning.learner import Learner
from pitchcast.pipeline.tuning.trial import Scoring, Trial, forest_trial, network_trial, trial

_THINNING = 3
# In multiplications: the first round's allowance, and the fixed cost of a training step.
_FIRST_ALLOWANCE = 5e8
_STEP_COST = 80_000


@dataclass(frozen=True)
class Tuned:
    """A learner after its search, and what the search found."""

    learner: Learner
    """With the chosen settings."""
    log: pd.DataFrame | None = None
    """A row for each candidate, best first: its settings, its score and how far it was trained.
    If the candidates were drawn, `trial` numbers them."""
    searched: tuple[str, ...] = ()
    in_turn: tuple[str, ...] = ()
    logarithmic: tuple[str, ...] = ()


@dataclass
class _Candidate:
    params: dict[str, Any]
    notes: dict[str, Any]
    """Further columns for the log."""
    size: tuple[float, ...] = ()
    """Breaks ties: a network's multiplications, then the values that were drawn."""
    epoch_cost: float = 1
    trial: Trial = field(default_factory=Trial)

    @property
    def score(self) -> float:
        return max(self.trial.scores)

    def rank(self) -> tuple[float, tuple[float, ...], int]:
        """Sorts the best first, and among equals the smaller."""
        return -self.score, self.size, int(np.argmax(self.trial.scores))


# Yields each round's jobs and is sent their results, so that all searches share the workers.
_Rounds = Generator[list[partial[Trial]], list[Trial], None]


class _Search:
    """One learner's search."""

    def __init__(self, learner: Learner, scoring: Scoring, seed: int, rules: TuningSettings):
        self.learner, self.scoring, self.seed, self.rules = learner, scoring, seed, rules
        self.space = {name: _rising(values) for name, values in learner.grid.items()}
        can = learner.can
        self.grows, self.is_network = can.grows, can.role == "network" and bool(can.grows)
        # One fit passes through every number of epochs or trees, so these cost no candidates.
        self.sizes: list[int] = []
        if isinstance(sizes := self.space.get(self.grows), list):
            self.sizes = sizes
            del self.space[self.grows]
        self.lists = {name: each for name, each in self.space.items() if isinstance(each, list)}
        self.in_turn = [name for name in learner.in_turn if name in self.lists]
        self.tried: list[_Candidate] = []

    def branches(self) -> list[_Rounds]:
        """The parts of the search that do not wait for each other."""
        combinations = math.prod(map(len, self.lists.values()))
        if len(self.lists) < len(self.space) or 0 < self.learner.trials < combinations:
            return [self._sample()]
        crossed = {name: values for name, values in self.lists.items() if name not in self.in_turn}
        points = [
            dict(zip(crossed, point, strict=True)) for point in itertools.product(*crossed.values())
        ]
        if self.in_turn:
            return [self._one_by_one(point | self._starting_values()) for point in points]
        return [self._halve([self._candidate(point) for point in points])]

    def result(self) -> Tuned:
        ranked = sorted(self.tried, key=_Candidate.rank)
        rows = [row for candidate in ranked for row in self._log_rows(candidate)]
        chosen = {name: rows[0][name] for name in self.learner.grid}
        return Tuned(
            self.learner.with_params(chosen),
            pd.DataFrame(rows),
            tuple(chosen),
            tuple(self.in_turn),
            tuple(
                name for name, each in self.space.items() if isinstance(each, Range) and each.log
            ),
        )

    def _sample(self) -> _Rounds:
        from pitchcast.pipeline.tuning.sampling import Sampler

        sampler = Sampler(self.space, self.learner.trials, self.seed)
        while points := sampler.ask():
            batch = [
                self._candidate(sampler.params(point), point, trial=len(self.tried) + 1)
                for point in points
            ]
            yield from self._train(batch, self._allowance(0))
            for point, candidate in zip(points, batch, strict=True):
                sampler.tell(point, candidate.score)
        yield from self._halve(self.tried)

    def _starting_values(self) -> dict[str, Any]:
        """Settings that wait for their turn start from `params`, or from the model's default."""
        estimator = self.learner.estimator()
        defaults = estimator.get_params() if hasattr(estimator, "get_params") else {}
        known = {**vars(estimator), **defaults, **self.learner.params}
        return {name: known.get(name, self.lists[name][0]) for name in self.in_turn}

    def _one_by_one(self, params: dict[str, Any]) -> _Rounds:
        for name in self.in_turn:
            rivals = [self._candidate(params | {name: v}, varied=name) for v in self.lists[name]]
            yield from self._halve(rivals)
            params = min(rivals, key=_Candidate.rank).params

    def _halve(self, rivals: list[_Candidate]) -> _Rounds:
        yield from self._train(rivals, self._allowance(0) if len(rivals) > 1 else math.inf)
        for round_number in itertools.count(1):
            if len(rivals) == 1:
                return
            rivals = sorted(rivals, key=_Candidate.rank)[: math.ceil(len(rivals) / _THINNING)]
            yield from self._train(rivals, self._allowance(round_number), further=True)

    def _allowance(self, round_number: int) -> float:
        if not self.rules.halving:
            return math.inf
        return _FIRST_ALLOWANCE * self.rules.effort * _THINNING**round_number

    def _train(
        self, candidates: list[_Candidate], allowance: float, *, further: bool = False
    ) -> _Rounds:
        """Score the new candidates, or with `further` train the unfinished networks on."""
        due = [
            each
            for each in candidates
            if (each.trial.networks if further else not each.trial.scores)
        ]
        if due:
            trials = yield [self._job(each, allowance) for each in due]
            for each, done in zip(due, trials, strict=True):
                each.trial = done

    def _job(self, candidate: _Candidate, allowance: float) -> partial[Trial]:
        member = self.learner.with_params(candidate.params).member(self.seed)
        if not self.sizes:
            return partial(trial, member, self.scoring)
        if not self.is_network:
            return partial(forest_trial, member, self.scoring, self.sizes)
        affordable = bisect_right(self.sizes, allowance / candidate.epoch_cost)
        at_least = max(affordable, len(candidate.trial.scores) + 1)
        return partial(network_trial, member, self.scoring, self.sizes, at_least, candidate.trial)

    def _candidate(
        self, params: dict[str, Any], drawn: tuple[float, ...] = (), **notes: Any
    ) -> _Candidate:
        candidate = _Candidate(params, notes, drawn)
        if self.is_network:
            network, sample = self.learner.with_params(params).estimator(), self.scoring.samples[0]
            rows, features = len(sample.fit_rows), len(sample.preprocessor.columns)
            steps = math.ceil(rows / (network.batch_size or rows))
            candidate.size = (network.multiplications(features), *drawn)
            arithmetic = rows * network.template().multiplications(features)
            candidate.epoch_cost = arithmetic + steps * _STEP_COST
        self.tried.append(candidate)
        return candidate

    def _log_rows(self, candidate: _Candidate) -> list[dict[str, Any]]:
        """A network is logged at its best epoch, and a forest of a grid at every size."""
        scores = candidate.trial.scores
        steps = sorted(range(len(scores)), key=lambda step: -scores[step])
        rows = []
        for step in steps[:1] if self.is_network or "trial" in candidate.notes else steps:
            row = candidate.params | ({self.grows: self.sizes[step]} if self.sizes else {})
            row[self.rules.metric] = abs(scores[step])
            if self.is_network and self.sizes:
                row["epochs_trained"] = self.sizes[len(scores) - 1]
            rows.append(row | candidate.notes)
        return rows


def search(
    learners: Mapping[str, Learner],
    scorings: Mapping[str, Scoring],
    rules: TuningSettings,
    seed: int,
    workers: Workers,
    description: str,
) -> dict[str, Tuned]:
    """Tune each learner that has settings to search, by the scoring of the same name.

    Each job is cached, so a search that was stopped repeats its choices and runs only the rest.
    """
    searched = {name: learner for name, learner in learners.items() if learner.grid}

    def run_searches() -> dict[str, Tuned]:
        searches = {
            name: _Search(learner, scorings[name], seed, rules)
            for name, learner in searched.items()
        }
        waiting = {each: next(each) for one in searches.values() for each in one.branches()}
        for number in itertools.count(1):
            if not waiting:
                break
            jobs = [job for own in waiting.values() for job in own]
            trials = iter(workers.map(jobs, f"{description}, round {number}"))
            for branch, own in list(waiting.items()):
                try:
                    waiting[branch] = branch.send([next(trials) for _ in own])
                except StopIteration:
                    del waiting[branch]
        return {name: one.result() for name, one in searches.items()}

    optuna = any(each.trials for each in searched.values()) and metadata.version("optuna")
    found = workers.cache.remember((search, searched, scorings, seed, rules, optuna), run_searches)
    # A cached search may have been run under other names.
    return {
        name: replace(found[name], learner=learner.with_params(found[name].learner.params))
        if name in found
        else Tuned(learner)
        for name, learner in learners.items()
    }


def _rising(values: Dimension) -> Dimension:
    """Numbers are tried from the smallest, which therefore wins ties."""
    return sorted(set(values)) if isinstance(values, list) and are_numbers(values) else values
