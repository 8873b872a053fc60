"""What is believed about the rest of a season."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

FIXTURE = ["date", "home_team", "away_team"]


@dataclass(frozen=True, eq=False)
class Outlook:
    """The joint normal distribution of the supremacies of `fixtures`, each on its own date.

    Fixtures that share a club move together, because its strength is uncertain and drifts.
    """

    fixtures: pd.DataFrame
    """`date`, `home_team` and `away_team`."""
    supremacy: np.ndarray
    covariance: np.ndarray
    pace: np.ndarray
    probabilities: np.ndarray
    """The forecast of each fixture: home, draw and away."""

    def of(self, fixtures: pd.DataFrame) -> "Outlook":
        """The outlook for some of the fixtures, in the order given."""
        fixtures = fixtures.reindex(columns=FIXTURE)
        known = {key: row for row, key in enumerate(self.fixtures.itertuples(index=False))}
        try:
            rows = np.array([known[key] for key in fixtures.itertuples(index=False)], dtype=int)
        except KeyError as error:
            date, home, away = error.args[0]
            raise ValueError(f"The outlook does not cover {home} v {away} on {date}") from error
        return Outlook(
            fixtures,
            self.supremacy[rows],
            self.covariance[np.ix_(rows, rows)],
            self.pace[rows],
            self.probabilities[rows],
        )
