"""The stack's forecasts of validation and test matches for every seed, beside the baselines'."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from pitchcast.models.baselines import BASELINES
from pitchcast.models.outcomes import OUTCOMES, one_hot
from pitchcast.pipeline.config.schema import Config
from pitchcast.pipeline.execution.workers import Workers
from pitchcast.pipeline.matches.hindsight import information_reached
from pitchcast.pipeline.matches.schema import KEYS
from pitchcast.pipeline.stacking.fitting import Fit, fit_and_predict
from pitchcast.pipeline.stacking.members import Blueprint
from pitchcast.pipeline.stacking.meta import Ensemble, MetaSamples, fit_ensembles
from pitchcast.pipeline.stacking.predictions import Merged, Predictions, tabulate
from pitchcast.pipeline.stacking.samples import FEWEST_ROWS
from pitchcast.pipeline.stacking.splits import Split
from pitchcast.pipeline.stacking.stack import Stack
from pitchcast.pipeline.stacking.state import SeasonModels
from pitchcast.pipeline.stacking.walking import walk_members
from pitchcast.pipeline.tuning.learner import Learner
from pitchcast.pipeline.tuning.lineup import Lineup
from pitchcast.pipeline.tuning.validation import MetaComparison, compare_meta_learners

_BySeed = Mapping[tuple[str, int], Predictions]


@dataclass(frozen=True)
class Backtest:
    """What the stack forecast. Every frame is indexed like the match table."""

    stack: Stack
    """The first seed's, fitted on all the matches."""
    blueprint: Blueprint
    members: Mapping[str, Learner]
    """With their chosen settings."""
    metas: MetaComparison
    merged: Merged
    """The first seed's members' predictions for the split's rows."""
    validation_fits: Mapping[str, Fit]
    """The first seed's classifiers, as they were trained for the last validation season."""
    ensemble: Ensemble
    """The first seed's."""
    predictions: pd.DataFrame
    """A row for each model, seed and match: `predictions.csv`."""
    ablations: pd.DataFrame
    """The same for the ensemble without each member, under that member's name."""
    forecasts: pd.DataFrame
    """The first seed's test forecasts, as `Stack.predict` gives them."""
    device: str
    information_reached: str

    @property
    def meta(self) -> Learner:
        return self.metas.tuned[self.metas.chosen].learner


def backtest(
    matches: pd.DataFrame, split: Split, lineup: Lineup, config: Config, workers: Workers
) -> Backtest:
    """Fit `lineup`, whose members have nothing left to search, on each of the split's folds."""
    first, seeds, learners = config.seed, config.all_seeds, lineup.members
    members = {
        (name, seed): learner.member(seed)
        for name, learner in learners.items()
        for seed in (seeds if learner.seeded else [first])
    }
    kept = frozenset((name, first) for name in learners)
    walked = walk_members(split, members, workers.map, keep=kept)
    merged = {
        seed: {name: walked.get((name, seed), walked[name, first]).predictions for name in learners}
        for seed in seeds
    }
    metas = compare_meta_learners(split, lineup, merged, config.tuning, workers)
    meta, options = metas.tuned[metas.chosen].learner, lineup.options
    if not meta.can.takes_soft_targets:
        options = replace(options, target="results")
    chosen = replace(lineup, candidates={metas.chosen: meta}, meta=metas.chosen, options=options)
    blueprint = chosen.blueprint(split.data.rules, first)
    meta = replace(meta, name=blueprint.meta.name)

    tasks = {("ensemble", seed): (meta.member(seed), merged[seed]) for seed in seeds}
    if config.evaluate.contributions and len(learners) > 1:
        tasks |= {
            (name, seed): (meta.member(seed), {n: p for n, p in merged[seed].items() if n != name})
            for name in learners
            for seed in seeds
        }
    may_abstain = [name for name, member in blueprint.members.items() if member.can.may_abstain]
    kept = frozenset([("ensemble", first)])
    ensembles = fit_ensembles(split, tasks, options, may_abstain, workers.map, keep=kept)
    ensemble = ensembles["ensemble", first]

    trained = SeasonModels.of(blueprint, split, {n: walked[n, first] for n in learners}, ensemble)
    # A test that ends before the data do leaves later results out of the models' windows.
    is_current = not (split.data.history["date"] > split.rows["date"].max()).any()
    predictions = {
        **{(name, seed): merged[seed][name] for name in learners for seed in seeds},
        **{(f"meta_{name}", seed): each for (name, seed), each in metas.predictions.items()},
        **{("ensemble", seed): ensembles["ensemble", seed].predictions for seed in seeds},
        **_baselines(split, config),
    }
    ablations = {key: each.predictions for key, each in ensembles.items() if key[0] != "ensemble"}
    test = split.among("test")
    return Backtest(
        Stack.from_blueprint(
            blueprint, matches, config.matches.aliases, trained=trained if is_current else None
        ),
        blueprint,
        learners,
        metas,
        merged[first],
        {name: fit for name in learners if (fit := walked[name, first].validation_fit)},
        ensemble,
        _long(split, predictions),
        _long(split, ablations),
        tabulate(split.rows[KEYS], merged[first], ensemble.predictions)[test],
        max(ensemble.device, *(each.device for each in walked.values())),
        information_reached(split.data.history, split.data.fixtures[test]),
    )


def random_models(split: Split, result: Backtest, seed: int, workers: Workers) -> frozenset[str]:
    """The members, and perhaps `ensemble`, whose forecasts depend on the seed.

    Many classifiers take a seed and never use it, so each is tried with two on its smallest fold.
    """
    learners = {**result.members, "ensemble": result.meta}
    seeded = {name: learner for name, learner in learners.items() if learner.seeded}
    tasks = {}
    for name, learner in seeded.items():
        folds = split.meta_folds() if name == "ensemble" else split.member_folds()
        fold = next((each for each in folds if each.fit.sum() >= FEWEST_ROWS), None)
        if fold and learner.can.role == "classifier":
            names = tuple(n for n, each in result.merged.items() if each.made[fold.fit].all())
            if name != "ensemble":
                tasks[name] = split.task(learner.member(), fold)
            elif names:
                samples = MetaSamples(split, result.merged, result.blueprint.options)
                tasks[name] = samples.sample(names, fold)
    jobs = [
        partial(fit_and_predict, seeded[name].member(seed + offset), task)
        for name, task in tasks.items()
        for offset in (0, 1)
    ]
    found = iter(fit.predictions.probabilities for fit in workers.map(jobs, "Trying a second seed"))
    steady = {name for name in tasks if np.allclose(next(found), next(found), rtol=0, atol=1e-9)}
    random = seeded.keys() - steady
    return frozenset(random | {"ensemble"} if random else ())


def _baselines(split: Split, config: Config) -> _BySeed:
    ranks = pd.DataFrame(split.data.features.ranks, columns=["home_rank", "away_rank"])
    found: dict[tuple[str, int], Predictions] = {}
    for name in config.baselines:
        labels = BASELINES[name](ranks[split.predicted])
        picks = [(split.predicted, Predictions(one_hot(labels), labels))]
        found |= {(name, s): Predictions.gathered(picks, len(ranks)) for s in config.all_seeds}
    return found


def _long(split: Split, predictions: _BySeed) -> pd.DataFrame:
    rows, actual = split.rows[[*KEYS, "split"]], split.rows["label"].map(OUTCOMES)
    frames = [
        rows.assign(model=model, seed=seed, **each.columns(), actual=actual)[each.made]
        for (model, seed), each in predictions.items()
    ]
    return pd.concat(frames).astype({"predicted": "str"}) if frames else pd.DataFrame()
