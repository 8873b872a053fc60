"""Users' own feature functions."""

from itertools import pairwise

import numpy as np
import pandas as pd

from pitchcast.pipeline.config.features import CustomFeature
from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.execution.model_errors import errors_named


def custom_columns(
    name: str, feature: CustomFeature, history: pd.DataFrame, fixtures: pd.DataFrame
) -> pd.DataFrame:
    """The function's columns for `fixtures`, on their index.

    Unless it asks for the whole history, it is called once for each match day with the matches of
    earlier days, so that it cannot look ahead. `history` is in order of date.
    """
    if feature.whole_history:
        return _called(name, feature, history, fixtures)
    parts, first_day_error = [], None
    for day, own in fixtures.groupby("date"):
        earlier = history.iloc[: history["date"].searchsorted(day)]
        try:
            parts.append(_called(name, feature, earlier, own))
        except InputError as error:
            # A function need not cope with the data's first day, when there is no history.
            if len(earlier):
                raise
            first_day_error = error
    if first_day_error and not parts:
        raise first_day_error
    for earlier, later in pairwise(parts):
        # A gap would be filled with the median, where `get_dummies`, say, means zero.
        if lost := earlier.columns.difference(later.columns).tolist():
            raise InputError(
                f"The feature '{name}' returned the columns {lost[:3]} on one day, but not on "
                f"{fixtures.loc[later.index[0], 'date']:%Y-%m-%d}. Return them every time, with "
                "NaN for a value that is unknown."
            )
    return pd.concat(parts).reindex(fixtures.index) if parts else fixtures[[]]


def _called(
    name: str, feature: CustomFeature, history: pd.DataFrame, fixtures: pd.DataFrame
) -> pd.DataFrame:
    subject = f"The feature '{name}'"
    with errors_named(subject):
        found = feature.function(history.copy(deep=False), fixtures.copy(deep=False))
    if isinstance(found, pd.Series):
        found = found.to_frame(name)
    if not isinstance(found, pd.DataFrame):
        raise InputError(
            f"{subject} returned {type(found).__name__}. Expected a DataFrame or Series with a "
            "row for each fixture, on the fixtures' index."
        )
    if len(found) != len(fixtures) or set(found.index) != set(fixtures.index):
        raise InputError(
            f"{subject} returned {len(found)} rows, indexed {found.index[:3].tolist()}, for "
            f"{len(fixtures)} fixtures, indexed {fixtures.index[:3].tolist()}. Expected a row for "
            "each fixture, on the fixtures' index."
        )
    if found.columns.empty or found.columns.has_duplicates:
        raise InputError(
            f"{subject} returned the columns {found.columns.tolist()}. Expected at least one, "
            "each with its own name."
        )
    try:
        values = found.loc[fixtures.index].astype(float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{subject} returned a value that is not a number: {error}.") from error
    if np.isinf(values.to_numpy()).any():
        raise InputError(f"{subject} returned infinity. Use NaN for a value that is unknown.")
    return values.rename(columns=lambda each: each if isinstance(each, str) else f"{name}_{each}")
