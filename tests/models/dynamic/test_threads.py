import pandas as pd
from threadpoolctl import threadpool_limits

from pitchcast.models.dynamic import DynamicStrength, prices


def test_forecasts_do_not_depend_on_the_threads_that_first_read_odds(league):
    found = []
    for threads in (2, 1):
        prices._inverses.cache_clear()
        with threadpool_limits(threads):
            found.append(DynamicStrength().fit(league[:200]).forecast(league[200:250]))
    pd.testing.assert_frame_equal(*found, check_exact=True)
