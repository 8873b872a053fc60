"""Meta-learners: choosing one, and fitting it on the base learners' earlier forecasts."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from typing import TypeVar

import numpy as np

from pitchcast.pipeline.errors import SettingError
from pitchcast.pipeline.evaluation.scores import merit
from pitchcast.pipeline.stages.context import Run
from pitchcast.pipeline.training.fitting import Answer, answer
from pitchcast.pipeline.training.learner import Learner
from pitchcast.pipeline.training.merging import Merged, Panel, scattered
from pitchcast.pipeline.training.problems import FEWEST_ROWS, Sample
from pitchcast.pipeline.training.search import Tuned, search
from pitchcast.pipeline.training.splits import Fold, Split

Key = TypeVar("Key")


@dataclass(frozen=True)
class Contest:
    """The candidates, and their forecasts of the end of validation, by name and seed."""

    tuned: dict[str, Tuned]
    winner: str
    answers: dict[tuple[str, int], Answer] = field(default_factory=dict)


@dataclass(frozen=True)
class Ensemble:
    answer: Answer
    """For the test rows."""
    fitted: list[tuple[Panel, bytes]]
    """The last fold's meta-learners, the one with the fullest panel first."""
    averaged: int
    """Test rows that got the members' mean instead."""


def hold_contest(run: Run, split: Split, merged: Mapping[int, Merged], *, tune: bool) -> Contest:
    """Tune the candidates and score them, all within validation."""
    candidates, named = run.lineup.candidates, run.lineup.meta
    if not tune:
        candidates = {name: learner.with_params({}) for name, learner in candidates.items()}
    if len(candidates) == 1 and not any(learner.grid for learner in candidates.values()):
        ((name, learner),) = candidates.items()
        return Contest({name: Tuned(learner)}, name)
    fold, first = split.meta_trial_fold(), merged[run.config.seed]
    panel = tuple(
        name for name in first.answers if first.answered((name,))[fold.fit | fold.asked].all()
    )
    if fold.fit.sum() < FEWEST_ROWS or not panel:
        raise SettingError(
            "split.validation",
            f"comparing meta-learners needs about {2 * FEWEST_ROWS} validation matches. "
            "Give it more seasons, or use one meta-learner with no search.",
        )
    truth = split.rows["label"].to_numpy()[fold.asked]
    samples = {seed: _sampler(split, own)(panel, fold) for seed, own in merged.items()}
    problems = dict.fromkeys(candidates, samples[run.config.seed])
    tuned = search(run, candidates, problems, truth, "Tuning meta-learners")
    jobs = {
        (name, seed): partial(answer, each.learner, seed, sample)
        for name, each in tuned.items()
        for seed, sample in samples.items()
    }
    found = dict(zip(jobs, run.workers.map(list(jobs.values()), "Meta-learners"), strict=True))

    def mean_merit(name: str) -> float:
        own = (found[name, seed] for seed in merged)
        return sum(merit(run.config.tuning.metric, a.probabilities, a.labels, truth) for a in own)

    answers = {key: scattered([(fold.asked, a)], len(split.rows)) for key, a in found.items()}
    return Contest(tuned, named or max(tuned, key=mean_merit), answers)


def fit_ensembles(
    run: Run, split: Split, learner: Learner, tasks: Mapping[Key, tuple[int, Merged]]
) -> dict[Key, Ensemble]:
    """An ensemble for each (seed, merged answers). The first keeps its fitted meta-learners."""
    folds = split.meta_folds()
    samplers = {key: _sampler(split, merged) for key, (_, merged) in tasks.items()}
    entries = [
        (key, seed, fold, panel, samplers[key](panel, fold))
        for key, (seed, merged) in tasks.items()
        for fold in folds
        for panel in _panels(run, merged, fold)
    ]
    first = next(iter(tasks))
    jobs = [
        partial(answer, learner, seed, sample, keep=key == first and fold is folds[-1])
        for key, seed, fold, _, sample in entries
    ]
    verdicts: dict[Key, list] = {key: [] for key in tasks}
    for (key, _, fold, panel, _), found in zip(
        entries, run.workers.map(jobs, "Ensemble"), strict=True
    ):
        verdicts[key].append((panel, np.flatnonzero(fold.asked), found))

    test = split.among("test")
    ensembles = {}
    for key, (_, merged) in tasks.items():
        whole = merged.ensemble(verdicts[key])
        unheard = test.copy()
        for panel, rows, _ in verdicts[key]:
            unheard[rows] &= ~merged.answered(panel)[rows]
        device = max((found.device for *_, found in verdicts[key]), default="cpu")
        own = Answer(whole.probabilities[test], whole.labels[test], device=device)
        fitted = [(panel, found.fitted) for panel, _, found in verdicts[key] if found.fitted]
        ensembles[key] = Ensemble(scattered([(test, own)], len(test)), fitted, int(unheard.sum()))
    return ensembles


def _panels(run: Run, merged: Merged, fold: Fold) -> list[Panel]:
    """All members with a record to learn from, then the same without those that may abstain."""

    def has_record(panel: Panel) -> bool:
        return bool(panel) and (merged.answered(panel) & fold.fit).sum() >= FEWEST_ROWS

    everyone = tuple(name for name in merged.answers if has_record((name,)))
    dependable = tuple(name for name in everyone if not run.lineup.members[name].may_abstain)
    return [panel for panel in dict.fromkeys([everyone, dependable]) if has_record(panel)]


def _sampler(split: Split, merged: Merged) -> Callable[[Panel, Fold], Sample]:
    """Makes a meta-learner's samples. All of a panel's folds share one matrix."""
    # The meta-learner's sequence starts with validation: nothing before it has been forecast.
    scored = split.among("validation", "test")
    rows = split.rows.loc[scored, ["date", "label"]]
    values = cache(lambda panel: np.ascontiguousarray(merged.values(panel)[scored]))

    def sample(panel: Panel, fold: Fold) -> Sample:
        fit = fold.fit & merged.answered(panel)
        return Sample.of(values(panel), rows, fit[scored], fold.asked[scored])

    return sample
