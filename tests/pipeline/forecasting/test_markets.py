import re

import numpy as np
import pandas as pd
import pytest

from pitchcast.models.dynamic import DynamicStrength
from pitchcast.models.outcomes import PROBABILITIES
from pitchcast.pipeline.forecasting.markets import priced
from pitchcast.pipeline.matches.schema import KEYS
from pitchcast.pipeline.report.cells import percent


def test_drivers_add_up_to_the_expected_margin_even_when_the_ensemble_disagrees(league):
    fixtures = league.loc[400:, KEYS]
    member = DynamicStrength().fit(league[:400]).forecast(fixtures).add_prefix("dynamic.")
    chances = np.random.default_rng(0).dirichlet([0.7, 1, 0.7], len(fixtures))
    ensemble = pd.DataFrame(chances, fixtures.index, PROBABILITIES)
    table = priced(fixtures.join([ensemble, member]), league)
    for row in table.itertuples():
        tilts = re.findall(r": (.+?) \+([\d.]+)", row.drivers)
        total = sum(float(goals) * (1 if club == row.home_team else -1) for club, goals in tilts)
        assert total == pytest.approx(row.home_expected_goals - row.away_expected_goals, abs=0.006)


def test_only_what_is_certain_reads_as_certain():
    chances = [0, 1e-9, 0.001, 0.5, 0.9996, 1]
    assert list(map(percent, chances)) == ["0.0%", "<0.1%", "0.1%", "50.0%", ">99.9%", "100.0%"]
    assert [percent(0.004, 0), percent(0.996, 0)] == ["<1%", ">99%"]
