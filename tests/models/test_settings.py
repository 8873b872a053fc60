"""Settings are checked against the constructor's annotations."""

import pickle
from collections.abc import Callable

import numpy as np
import pytest

from pitchcast.models.settings import SettingValueError, check_settings


class Model:
    def __init__(
        self,
        rate: float = 1,
        units: tuple[int, ...] = (),
        names: list[str] | None = None,
        make: Callable[[], None] = print,
        free=None,
    ):
        vars(self).update(rate=rate, units=units, names=names, make=make, free=free)


@pytest.mark.parametrize(
    "settings",
    [{"rate": np.float32(2)}, {"units": [np.int64(3), 4]}, {"names": ("a",)}, {"free": "1"}],
)
def test_equivalent_types_are_accepted_and_left_as_they_are(settings):
    model = Model(**settings)
    check_settings(model)
    assert all(getattr(model, name) is value for name, value in settings.items())


@pytest.mark.parametrize(
    ("setting", "value", "problem"),
    [
        ("rate", "2", "should be a valid number, not '2'"),
        ("rate", np.nan, "should be a finite number, not nan"),
        ("units", [3, "4"], "should be a valid integer, not [3, '4']"),
        ("make", 1, "should be callable, not 1"),
    ],
)
def test_the_error_names_the_setting_even_from_another_process(setting, value, problem):
    with pytest.raises(SettingValueError) as caught:
        check_settings(Model(**{setting: value}))
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.setting, error.problem) == (setting, problem)
    assert str(error) == f"Model: {setting} {problem}"
