"""What Yi and Lee (2020) published, to stand beside our figures in runs over their seasons."""

from dataclasses import dataclass, replace
from typing import Any, TypeVar

import pandas as pd

from pitchcast.pipeline.report.content import Figure, Table
from pitchcast.pipeline.stacking.splits import Split

Item = TypeVar("Item", bound=Table | Figure)

YEARS = {"train": range(2006, 2015), "validation": range(2015, 2017), "test": range(2017, 2019)}
MATCHES = {"train": 3227, "validation": 728, "test": 740}
DISAGREEMENTS = 189
BASE_SETTINGS: dict[str, dict[str, Any]] = {
    "svm": {"kernel": "linear", "C": 0.11},
    "random_forest": {"n_estimators": 122},
    "mlp": {"width1": 21, "width2": 18, "batch_size": 1024, "epochs": 200, "learning_rate": 0.01},
    "lstm": {"hidden": 4, "steps": 3, "epochs": 380, "learning_rate": 0.01},
}
META_SETTINGS: dict[str, dict[str, Any]] = {
    "svm": {"kernel": "linear", "C": 0.01},
    "random_forest": {"n_estimators": 3},
    "mlp": {"width1": 4, "width2": 11, "batch_size": 256, "epochs": 200, "learning_rate": 0.01},
    "lstm": {"hidden": 2, "steps": 110, "epochs": 390, "learning_rate": 0.01},
}
MLP_BY_BATCH = pd.DataFrame(
    [
        (3227, 21, 16, 0.4972),
        (2048, 22, 23, 0.4972),
        (1024, 21, 18, 0.5),
        (512, 9, 8, 0.4972),
        (256, 5, 28, 0.4944),
        (128, 23, 5, 0.4972),
        (64, 10, 20, 0.4944),
        (32, 9, 17, 0.4916),
        (16, 8, 15, 0.4944),
        (8, 12, 7, 0.4888),
        (4, 4, 4, 0.4803),
        (2, 4, 12, 0.4835),
    ],
    columns=["paper_batch_size", "paper_width1", "paper_width2", "paper_accuracy"],
)
_KINDS = ("logistic", "svm", "random_forest", "mlp", "lstm")
ACCURACY_ALONE = dict(zip(_KINDS, (0.5645, 0.5753, 0.5753, 0.5726, 0.5887), strict=True))
ACCURACY_AS_META = dict(zip(_KINDS, (0.5753, 0.578, 0.578, 0.594, 0.6102), strict=True))
TEST_ACCURACY = {
    **dict(zip(_KINDS, (0.565, 0.562, 0.515, 0.557, 0.561), strict=True)),
    "ensemble": 0.569,
    "home_win": 0.478,
    "rank": 0.541,
}

_NUMBERS = {
    "feature_list": "Table 1",
    "merged_predictions": "Table 2",
    "split": "Table 3",
    "lstm_settings": "Table 4",
    "mlp_best": "Table 5",
    "mlp_settings": "Table 6",
    "svm_settings": "Table 7",
    "meta_settings": "Table 8",
    "validation_accuracy": "Table 9",
    "test_scores": "Table 10",
    "stack": "Figures 1 and 5",
    "lstm_curve": "Figure 2",
    "svm_curve": "Figure 3",
    "random_forest_curve": "Figure 4",
}


@dataclass(frozen=True)
class Paper:
    """True only in a run over the paper's league and seasons."""

    applies: bool

    @classmethod
    def for_split(cls, split: Split) -> "Paper":
        same_seasons = all(split.years[name] == list(years) for name, years in YEARS.items())
        is_fixed = split.settings.refit == "never"
        return cls(split.data.rules.league == "E0" and is_fixed and same_seasons)

    def __bool__(self) -> bool:
        return self.applies

    def numbered(self, item: Item) -> Item:
        """The item under the paper's number, in its title and its file name."""
        if not self or item.name not in _NUMBERS:
            return item
        label = _NUMBERS[item.name]
        kind, number, *_ = label.lower().split()
        name = f"{kind.removesuffix('s')}_{int(number):02}_{item.name}"
        return replace(item, name=name, title=f"{label}. {item.title}")
