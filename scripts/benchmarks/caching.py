"""What the cache's keys and the workers cost for each job."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.timing import Measurement, best_seconds
from pitchcast.pipeline.execution.cache import Cache, keys_of
from pitchcast.pipeline.execution.workers import Workers

JOBS = 3000


def measure(data: Path) -> Iterator[Measurement]:
    features = pd.DataFrame(np.random.default_rng(0).normal(size=(5000, 30)))
    models = [make_pipeline(StandardScaler(), RandomForestClassifier(n + 1)) for n in range(JOBS)]
    search = [(clone, model, features) for model in models]
    yield Measurement(f"Keys of {JOBS:,} pipelines", best_seconds(partial(keys_of, search)))
    with Workers(Cache(enabled=False), count=2) as workers:
        send = partial(workers.map, [partial(abs, n) for n in range(JOBS)], "")
        yield Measurement(f"{JOBS:,} empty jobs on two workers", best_seconds(send))
