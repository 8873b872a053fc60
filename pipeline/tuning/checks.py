"""Checks of a model's settings as a config gives them, each with the key that is wrong."""

import math
import re
import warnings
from contextlib import suppress
from typing import Any

from pitchcast.models.settings import SettingValueError, check_settings
from pitchcast.pipeline.config.learning import LearnerSettings
from pitchcast.pipeline.config.search import MAX_GRID, Range, ends
from pitchcast.pipeline.errors import InputError, SettingError, suggestion
from pitchcast.pipeline.stacking.estimators import may_be_for_training, setting_names
from pitchcast.pipeline.tuning.learner import Learner


def check_setting_names(make: Any, settings: LearnerSettings, key: str) -> None:
    if (known := setting_names(make)) is None:
        return
    for part in ("params", "search", "in_turn"):
        for setting in getattr(settings, part):
            # A nested setting is checked when it is set.
            if (
                setting not in known
                and "__" not in setting
                and not may_be_for_training(make, setting)
            ):
                advice = suggestion(setting, known) if known else "It takes none."
                owner = getattr(make, "__name__", type(make).__name__)
                raise SettingError(
                    f"{key}.{part}.{setting}", f"{owner} has no setting '{setting}'. {advice}"
                )


def check_search_size(settings: LearnerSettings, key: str) -> None:
    if settings.budget:
        return
    grid = {name: values for name, values in settings.grid().items() if isinstance(values, list)}
    together = math.prod(len(v) for name, v in grid.items() if name not in settings.in_turn)
    size = together * max(sum(len(grid.get(name, ())) for name in settings.in_turn), 1)
    if size > MAX_GRID:
        raise SettingError(
            f"{key}.search",
            f"this is {size:,} combinations, and the limit is {MAX_GRID:,}. "
            "Use fewer values, set `trials`, or settle settings one by one with `in_turn`.",
        )


def check_values(learner: Learner, settings: LearnerSettings, key: str) -> None:
    """Try each fixed value, each listed one, and both ends of each range."""
    tried = [("params", setting, value) for setting, value in settings.params.items()]
    for setting, values in learner.grid.items():
        given = settings.search[setting]
        checked = ends(values) if isinstance(given, Range) else given
        tried += [("search", setting, value) for value in checked]
    for part, setting, value in tried:
        problem: str | None
        if isinstance(value, str) and value == "None":
            problem = "found the text 'None'. For Python's None, YAML writes null."
        else:
            problem = _problem(learner.example().with_params({setting: value}), setting)
        if problem:
            raise SettingError(f"{key}.{part}.{setting}", problem)


def _problem(learner: Learner, setting: str) -> str | None:
    """Our models declare what is legal in their annotations, and scikit-learn's tell in `fit`."""
    with suppress(InputError):  # A constructor that fails is reported when the model is made.
        estimator = learner.estimator()
        owner, _, name = setting.rpartition("__")
        estimator = estimator.get_params()[owner] if owner else estimator
        library = type(estimator).__init__.__module__.partition(".")[0]
        try:
            if library == "pitchcast":
                check_settings(estimator)
            elif library == "sklearn":
                # It checks its settings before it looks at the data.
                with warnings.catch_warnings(action="ignore"):
                    estimator.fit(None, None)
        except SettingValueError as error:
            return f"it {error.problem}." if error.setting == name else None
        except Exception as error:
            return (
                str(error) if re.match(f"The '{re.escape(name)}' parameter", str(error)) else None
            )
    return None
