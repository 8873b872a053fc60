"""All the features of some fixtures, side by side."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pitchcast.models.outcomes import PROBABILITIES
from pitchcast.pipeline.config.features import FeatureSettings
from pitchcast.pipeline.errors import SettingError, suggestion
from pitchcast.pipeline.features.records import ClubRecords, ClubSequences, lagged_features
from pitchcast.pipeline.matches.hindsight import declared_columns
from pitchcast.pipeline.matches.schema import KEYS, SIDES

NEUTRAL = "neutral"
_SMALLEST_PROBABILITY = 1e-4
_RESERVED = {*KEYS, "split", "label", NEUTRAL}


@dataclass(frozen=True)
class FeatureTable:
    """Unscaled features, with a row for each fixture and NaN where a value is unknown."""

    values: np.ndarray
    columns: tuple[str, ...]
    """The last is `neutral`."""
    groups: Mapping[str, tuple[str, ...]]
    """The columns that a name stands for: a key of `features`, a statistic, a rating and so on."""
    ranks: np.ndarray
    """Home and away league positions, whether or not they are features."""
    sequences: ClubSequences
    mirrored: np.ndarray | None = None
    """`values` with the sides of neutral fixtures swapped, if there are any."""

    @property
    def has_history(self) -> np.ndarray:
        """Whether both clubs have an earlier match."""
        return np.logical_and(*(self.sequences.last >= self.sequences.first).T)

    @property
    def neutral(self) -> np.ndarray:
        return self.values[:, -1] > 0

    def take(self, rows: np.ndarray | slice) -> "FeatureTable":
        return replace(
            self,
            values=self.values[rows],
            ranks=self.ranks[rows],
            sequences=self.sequences.take(rows),
            mirrored=None if self.mirrored is None else self.mirrored[rows],
        )

    def select(self, names: Iterable[str], key: str) -> tuple[str, ...]:
        """The columns that these groups or columns stand for. `key` is the setting with them."""
        known = {column: (column,) for column in self.columns} | dict(self.groups)
        for name in names:
            if name not in known:
                advice = suggestion(name, known)
                raise SettingError(key, f"there is no feature '{name}' in `features`. {advice}")
        chosen = {column for name in names for column in known[name]}
        return tuple(column for column in self.columns if column in chosen)


def with_mirror_images(fixtures: pd.DataFrame) -> pd.DataFrame:
    """The fixtures, then each neutral one again with its sides swapped, on a new index."""
    neutral = fixtures[NEUTRAL].to_numpy(bool)
    if not neutral.any():
        return fixtures.reset_index(drop=True)
    swapped = fixtures[neutral].rename(columns=opposite_columns(fixtures.columns))
    return pd.concat([fixtures, swapped], ignore_index=True)


def opposite_columns(columns: pd.Index) -> dict[str, str]:
    """For each column about one side, such as `home_team` or `odds_away`, the other side's."""
    other = dict(zip(SIDES, SIDES[::-1], strict=True))
    swapped = {
        name: "_".join(other.get(word, word) for word in name.split("_")) for name in columns
    }
    return {name: twin for name, twin in swapped.items() if twin in columns and twin != name}


def feature_table(
    settings: FeatureSettings,
    records: ClubRecords,
    fixtures: pd.DataFrame,
    ratings: Mapping[str, pd.DataFrame],
    custom: Mapping[str, pd.DataFrame],
) -> FeatureTable:
    """Join the lagged features to the forecasts of the `ratings` and the `custom` columns.

    `fixtures` comes from `with_mirror_images`, and the frames have its rows. The table has a row
    for each of the original fixtures.
    """
    found, sequences = records.lookup(fixtures)
    lagged = list(lagged_features(settings))
    columns = {
        feature.columns[side]: found[feature.name][:, side] for side in (0, 1) for feature in lagged
    }
    groups: dict[str, tuple[str, ...]] = {}
    for feature in lagged:
        for group in {feature.setting, feature.statistic, feature.name}:
            groups[group] = (*groups.get(group, ()), *feature.columns)
    added: dict[tuple[str, str], Mapping[str, np.ndarray]] = {
        **{("ratings", name): _rating_columns(name, each) for name, each in ratings.items()},
        **{
            ("known_before", name): {
                column: fixtures[column].to_numpy(float)
                for column in declared_columns(fixtures, name)
            }
            for name in settings.known_before
        },
        **{
            ("custom", name): {column: each[column].to_numpy() for column in each}
            for name, each in custom.items()
        },
    }
    for (setting, name), own in added.items():
        if taken := own.keys() & {*columns, *_RESERVED}:
            raise SettingError(
                f"features.{setting}",
                f"'{name}' makes the column {min(taken)}, which is taken. Rename it.",
            )
        columns |= own
        groups |= {name: tuple(own), setting: (*groups.get(setting, ()), *own)}
    neutral = columns[NEUTRAL] = fixtures[NEUTRAL].to_numpy(float)
    values = np.column_stack(list(columns.values()))
    table = FeatureTable(values, tuple(columns), groups, found["rank"], sequences)
    if not neutral.any():
        return table
    count = len(fixtures) - int(neutral.sum()) // 2
    mirrored = values[:count].copy()
    mirrored[neutral[:count] > 0] = values[count:]
    return replace(table.take(slice(count)), mirrored=mirrored)


def _rating_columns(name: str, forecasts: pd.DataFrame) -> dict[str, np.ndarray]:
    """Any forecaster's view of which side is stronger: the log odds of home against away."""
    home, _, away = (forecasts[each].to_numpy(float) for each in PROBABILITIES)
    home, away = np.maximum([home, away], _SMALLEST_PROBABILITY)
    return {f"{name}_supremacy": np.log(home / away)}
