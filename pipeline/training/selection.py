"""The select stage: what each feature is worth on validation. It reports, and removes nothing."""

from functools import partial

import pandas as pd

from pitchcast.pipeline.errors import SettingError, suggestion
from pitchcast.pipeline.features.history import describe_features
from pitchcast.pipeline.report.content import Section, Table
from pitchcast.pipeline.stages.context import Run
from pitchcast.pipeline.training.fitting import trial
from pitchcast.pipeline.training.splits import Split
from pitchcast.pipeline.training.tuning import validation_fold


def score_features(run: Run, split: Split) -> None:
    classifiers = {n: each for n, each in run.lineup.members.items() if each.role != "forecaster"}
    names = run.config.select.models or [n for n in ("logistic", "svm") if n in classifiers]
    for name in names:
        if name not in classifiers:
            advice = suggestion(name, classifiers)
            raise SettingError("select.models", f"no base classifier is '{name}'. {advice}")
    features = [name for name, _ in describe_features(split.features.settings)]
    if not names or len(features) < 2:
        return
    metric = run.config.tuning.metric
    fold = validation_fold(split, split.seasons("validation"))
    truth = split.rows["label"].to_numpy()[fold.asked]
    samples = [split.sample(fold, without=feature) for feature in ("", *features)]
    jobs = [
        partial(trial, classifiers[name].with_params({}), run.config.seed, sample, truth, metric)
        for name in names
        for sample in samples
    ]
    trials = iter(run.workers.map(jobs, "Removing each feature"))
    scores = {name: [abs(next(trials).merits[0]) for _ in samples] for name in names}
    table = Table(
        "feature_selection",
        f"Validation {metric.replace('_', ' ')} without each feature",
        pd.DataFrame({"removed": ["nothing", *features], **scores}),
        f"{len(truth):,} matches, before tuning. A feature is removed for both clubs at once. "
        "The stack keeps every feature whatever this shows.",
    )
    run.sections.append(Section("Feature selection", [table], order=62))
