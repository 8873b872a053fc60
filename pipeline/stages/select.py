"""The `select` stage."""

from pitchcast.pipeline.errors import SettingError, suggestion
from pitchcast.pipeline.report.preparation import describe_feature_study
from pitchcast.pipeline.stacking.splits import Split
from pitchcast.pipeline.stages.context import Run, described_by
from pitchcast.pipeline.tuning.validation import FeatureStudy, study_features


@described_by(describe_feature_study)
def score_features(run: Run, split: Split) -> FeatureStudy | None:
    """What each feature is worth on validation. It reports, and removes nothing."""
    config, members = run.config, run.lineup.members
    classifiers = {name: each for name, each in members.items() if each.can.role != "forecaster"}
    names = config.select.models or [name for name in ("logistic", "svm") if name in classifiers]
    for name in names:
        if name not in classifiers:
            advice = suggestion(name, classifiers)
            raise SettingError("select.models", f"no base classifier is '{name}'. {advice}")
    chosen = {name: classifiers[name] for name in names}
    return study_features(split, chosen, config.tuning.metric, config.seed, run.workers)
