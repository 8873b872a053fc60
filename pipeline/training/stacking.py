"""The stack stage: base learners, their merged predictions, and the meta-learner."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from pitchcast.models.baselines import BASELINES
from pitchcast.models.outcomes import OUTCOMES, PROBABILITIES, one_hot
from pitchcast.pipeline.matches.hindsight import information_reached
from pitchcast.pipeline.matches.schema import KEYS
from pitchcast.pipeline.report.searches import search_section
from pitchcast.pipeline.report.structure import stack_section
from pitchcast.pipeline.stages.context import Run
from pitchcast.pipeline.training.fitting import Answer, answer
from pitchcast.pipeline.training.learner import Learner
from pitchcast.pipeline.training.merging import Merged, scattered
from pitchcast.pipeline.training.meta import fit_ensembles, hold_contest
from pitchcast.pipeline.training.problems import FEWEST_ROWS
from pitchcast.pipeline.training.search import Tuned
from pitchcast.pipeline.training.splits import Split
from pitchcast.pipeline.training.stack import Stack, tabulate

Answers = dict[tuple[str, int], Answer]
"""By model and seed, each over all the split's rows."""


@dataclass(frozen=True)
class Stacked:
    """What the stack forecast. Every frame is indexed like the match table."""

    stack: Stack
    predictions: pd.DataFrame
    """A row for each model, seed and match: `predictions.csv`."""
    ablations: pd.DataFrame
    """The same for the ensemble without each member, under that member's name."""
    forecasts: pd.DataFrame
    """The first seed's test forecasts, as `Stack.predict` gives them."""


def train_stack(run: Run, split: Split, tune: dict[str, Tuned] | None = None) -> Stacked:
    config = run.config
    members = {
        name: replace(tune[name].learner, name=name) if tune else learner.with_params({})
        for name, learner in run.lineup.members.items()
    }
    answers = _member_answers(run, split, members)
    merged = {
        seed: Merged({name: answers[name, seed] for name in members}, config.meta_learner.inputs)
        for seed in config.all_seeds
    }
    contest = hold_contest(run, split, merged, tune=tune is not None)
    meta = replace(contest.tuned[contest.winner].learner, name=f"meta_{contest.winner}")

    tasks = {("ensemble", seed): (seed, own) for seed, own in merged.items()}
    if config.evaluate.contributions and len(members) > 1:
        tasks |= {
            (name, seed): (seed, replace(own, answers=_without(own.answers, name)))
            for name in members
            for seed, own in merged.items()
        }
    ensembles = fit_ensembles(run, split, meta, tasks)
    first = ensembles["ensemble", config.seed]
    answers |= {(f"meta_{name}", seed): each for (name, seed), each in contest.answers.items()}
    answers |= {key: each.answer for key, each in ensembles.items() if key[0] == "ensemble"}
    answers |= _baseline_answers(run, split)
    ablations = {key: each.answer for key, each in ensembles.items() if key[0] != "ensemble"}

    test = split.among("test")
    reached = information_reached(
        split.features.history, split.features.fixtures.loc[split.rows.index[test]]
    )
    run.facts |= {
        "device": max(each.device for each in answers.values()),
        "information_reached": reached,
        "base_learners": {name: dict(learner.params) for name, learner in members.items()},
        "meta_learner": {contest.winner: dict(meta.params)},
    }
    run.exports["predictions"] = predictions = _long(split, answers)
    run.sections += [
        stack_section(run, split, merged[config.seed], contest.winner, first.averaged),
        search_section(run, split, contest.tuned, meta=True),
    ]
    stack = Stack.of(run, split, members, merged[config.seed], meta, first.fitted)
    forecasts = tabulate(split.rows[KEYS], merged[config.seed], first.answer)[test]
    return Stacked(stack, predictions, _long(split, ablations), forecasts)


def _member_answers(run: Run, split: Split, members: Mapping[str, Learner]) -> Answers:
    first_seed = run.config.seed
    scored = split.among("validation", "test")
    folds = [fold for fold in split.base_folds() if fold.fit.sum() >= FEWEST_ROWS]
    roles = {learner.role == "forecaster" for learner in members.values()}
    walks = [(scored, split.walk(scored))] if True in roles else []
    samples = [(fold.asked, split.sample(fold)) for fold in folds] if False in roles else []
    # The slowest kinds go first, so that no worker is left with a long job at the end.
    slowest_first = sorted(members, key=lambda name: members[name].role == "classifier")
    entries = [
        (name, seed, asked, problem)
        for name in slowest_first
        for seed in (run.config.all_seeds if members[name].seeded else [first_seed])
        for asked, problem in (walks if members[name].role == "forecaster" else samples)
    ]
    last = samples[-1][1] if samples else None
    jobs = [
        partial(answer, members[name], seed, problem, keep=seed == first_seed and problem is last)
        for name, seed, _, problem in entries
    ]
    parts: dict[tuple[str, int], list] = {}
    for (name, seed, asked, _), found in zip(
        entries, run.workers.map(jobs, "Base learners"), strict=True
    ):
        parts.setdefault((name, seed), []).append((asked, found))
    return {
        (name, seed): scattered(
            parts.get((name, seed if learner.seeded else first_seed), []), len(split.rows)
        )
        for name, learner in members.items()
        for seed in run.config.all_seeds
    }


def _baseline_answers(run: Run, split: Split) -> Answers:
    scored = split.among("validation", "test")
    answers: Answers = {}
    for name in run.config.baselines:
        labels = BASELINES[name](split.rows[scored])
        picks = scattered([(scored, Answer(one_hot(labels), labels))], len(scored))
        answers |= {(name, seed): picks for seed in run.config.all_seeds}
    return answers


def _without(answers: Mapping[str, Answer], member: str) -> dict[str, Answer]:
    return {name: each for name, each in answers.items() if name != member}


def _long(split: Split, answers: Answers) -> pd.DataFrame:
    rows = split.rows[[*KEYS, "split"]]
    actual = split.rows["label"].map(OUTCOMES)
    frames = [
        rows.assign(
            model=model,
            seed=seed,
            **dict(zip(PROBABILITIES, each.probabilities.T, strict=True)),
            predicted=pd.Series(each.labels, rows.index).map(OUTCOMES),
            actual=actual,
        )[~np.isnan(each.labels)]
        for (model, seed), each in answers.items()
    ]
    return pd.concat(frames) if frames else pd.DataFrame()
