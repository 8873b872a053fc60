"""A fitted stack, which answers for new fixtures and can be saved."""

import pickle
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Self

import cloudpickle
import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from pitchcast.models.outcomes import OUTCOMES, PROBABILITIES
from pitchcast.pipeline.config.schema import Config
from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.execution.cache import library_versions
from pitchcast.pipeline.execution.storage import write_whole
from pitchcast.pipeline.features.history import feature_columns, pre_match_features
from pitchcast.pipeline.features.stage import UNPLAYED, Features
from pitchcast.pipeline.forecasting.typed_fixtures import checked_fixtures
from pitchcast.pipeline.matches.hindsight import as_fixtures
from pitchcast.pipeline.matches.schema import KEYS
from pitchcast.pipeline.stages.context import Run
from pitchcast.pipeline.training.fitting import Answer, answer, answer_again
from pitchcast.pipeline.training.learner import Learner
from pitchcast.pipeline.training.merging import Merged, Panel, scattered
from pitchcast.pipeline.training.problems import Sample, Walk
from pitchcast.pipeline.training.splits import Split

_FILE_HEADER = b"pitchcast stack "


@dataclass(frozen=True)
class Stack:
    """The first seed's base learners and meta-learner, as they forecast the last test season."""

    config: Config
    features: Features
    scaler: Pipeline | None
    members: Mapping[str, Learner]
    merged: Merged
    """The members' past answers, with the fitted classifiers."""
    rows: pd.DataFrame
    meta: Learner
    fitted_metas: list[tuple[Panel, bytes]]

    @classmethod
    def of(
        cls,
        run: Run,
        split: Split,
        members: Mapping[str, Learner],
        merged: Merged,
        meta: Learner,
        fitted_metas: list[tuple[Panel, bytes]],
    ) -> Self:
        has_classifiers = any(each.fitted for each in merged.answers.values())
        scaler = split.sample(split.base_folds()[-1]).scaler if has_classifiers else None
        known = (run.config, split.features, scaler)
        return cls(*known, members, merged, split.rows, meta, fitted_metas)

    def predict(self, fixtures: pd.DataFrame) -> pd.DataFrame:
        """Forecast fixtures that come after the stack's last result, each on its own.

        `fixtures` has `home_team` and `away_team`, and may have `date` (by default, the day after
        that result) and pre-closing odds. The result has the ensemble's probabilities and choice,
        then each member's columns, such as `elo.p_home`.
        """
        history, settings = self.features.history, self.features.settings
        listed, aliases = self.features.fixtures, self.config.matches.aliases
        checked = checked_fixtures(fixtures, history, listed, aliases)
        asked = as_fixtures(checked, self.config.information)
        table = pre_match_features(history, asked, settings)
        if settings.restart_each_season and not table["has_history"].all():
            raise InputError(
                "This stack's features restart each season, and a club has not yet played in that "
                "of the fixture. Use the forecast config, or features.restart_each_season=false."
            )
        played = (self.rows["label"] != UNPLAYED).to_numpy()
        answers = {}
        for name, learner in self.members.items():
            fitted = self.merged.answers[name].fitted
            if learner.role == "forecaster":
                answers[name] = answer(learner, self.config.seed, Walk.of(history, asked))
            elif fitted and self.scaler:
                columns = feature_columns(settings)
                past, new = (
                    self.scaler.transform(t[columns].to_numpy()) for t in (self.rows, table)
                )
                answers[name] = answer_again(learner, fitted, _following(past[played], new))
            else:
                answers[name] = scattered([], len(asked))
        merged = Merged(answers, self.merged.inputs)
        forecast_before = played & (self.rows["split"] != "train").to_numpy()
        verdicts = []
        for panel, fitted in self.fitted_metas:
            sample = _following(self.merged.values(panel)[forecast_before], merged.values(panel))
            verdicts.append((panel, np.arange(len(asked)), answer_again(self.meta, fitted, sample)))
        return tabulate(asked[KEYS], merged, merged.ensemble(verdicts)).set_index(fixtures.index)

    def save(self, path: str | PathLike) -> None:
        """Write the stack to one file, a user's own model classes included."""
        write_whole(Path(path).expanduser(), _header() + cloudpickle.dumps(self))

    @classmethod
    def load(cls, path: str | PathLike) -> "Stack":
        """Read what `save` wrote. It is a pickle, which can run code: load only your own."""
        header, newline, content = Path(path).expanduser().read_bytes().partition(b"\n")
        if not header.startswith(_FILE_HEADER):
            raise InputError(f"{path} is not a file that Stack.save wrote.")
        if header + newline != _header():
            raise InputError(
                f"{path} is a {header.decode()} file, and this is {_header().decode().strip()}. "
                "Fitted models do not survive upgrades: run the config again."
            )
        try:
            return pickle.loads(content)
        except (pickle.UnpicklingError, EOFError) as error:
            raise InputError(f"{path} is damaged ({error}). Run the config again.") from error


def tabulate(fixtures: pd.DataFrame, merged: Merged, ensemble: Answer) -> pd.DataFrame:
    """The ensemble's forecasts, and beside them each member's."""
    table = fixtures.assign(**dict(zip(PROBABILITIES, ensemble.probabilities.T, strict=True)))
    parts = [table.assign(predicted=pd.Series(ensemble.labels, table.index).map(OUTCOMES))]
    for name, each in merged.answers.items():
        own = pd.DataFrame(each.probabilities, table.index, PROBABILITIES)
        parts.append(
            (own if each.details is None else own.join(each.details)).add_prefix(f"{name}.")
        )
    return pd.concat(parts, axis=1)


def _following(past: np.ndarray, new: np.ndarray) -> Sample:
    """New rows after the played ones. With no date, none is in another's window."""
    is_new = np.repeat([False, True], [len(past), len(new)])
    rows = pd.DataFrame({"date": pd.NaT, "label": np.where(is_new, UNPLAYED, 0)})
    return Sample.of(np.vstack([past, new]), rows, np.zeros_like(is_new), is_new)


def _header() -> bytes:
    versions = library_versions()
    return (
        _FILE_HEADER
        + f"{versions['pitchcast']} (scikit-learn {versions['scikit-learn']})\n".encode()
    )
