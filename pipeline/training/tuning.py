"""The tune stage: the base learners' searches."""

from pitchcast.pipeline.errors import SettingError
from pitchcast.pipeline.report.searches import search_section
from pitchcast.pipeline.stages.context import Run
from pitchcast.pipeline.training.problems import FEWEST_ROWS
from pitchcast.pipeline.training.search import Tuned, search
from pitchcast.pipeline.training.splits import Fold, Split


def tune_base_learners(run: Run, split: Split) -> dict[str, Tuned]:
    members = run.lineup.members
    tuned = {name: Tuned(learner) for name, learner in members.items()}
    if searched := {name: learner for name, learner in members.items() if learner.grid}:
        seasons = split.seasons("validation")
        if run.config.tuning.scored_on == "first_season":
            seasons = seasons[:1]
        fold = validation_fold(split, seasons)
        problems = {name: split.problem(learner.role, fold) for name, learner in searched.items()}
        truth = split.rows["label"].to_numpy()[fold.asked]
        tuned = search(run, members, problems, truth, "Tuning base learners")
    run.sections.append(search_section(run, split, tuned, meta=False))
    return tuned


def validation_fold(split: Split, seasons: list[str]) -> Fold:
    """Fit on the training seasons, and score on these."""
    fold = split.fold(split.among("train"), split.in_seasons(seasons) & split.played)
    if fold.fit.sum() < FEWEST_ROWS:
        raise SettingError(
            "split.test",
            f"comparing settings needs a validation season before {split.seasons('test')[0]}, and "
            f"{FEWEST_ROWS} training matches before that. Start split.test later, add earlier "
            "seasons, or remove the search.",
        )
    return fold
