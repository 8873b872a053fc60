import pytest

from pitchcast.pipeline import run
from support.tracking import positions_table


@pytest.fixture
def rows():
    return positions_table()


@pytest.fixture
def analyse(tmp_path):
    """Runs the shipped config on a table or a path, by default only as far as the masses."""

    def analyse(source, events=None, *, stages=("tracking", "mass"), options=(), **tracking):
        for key, value in {"path": source, "events": events}.items():
            if hasattr(value, "to_csv"):
                value.to_csv(tmp_path / f"{key}.csv", index=False)
                value = tmp_path / f"{key}.csv"
            tracking[key] = value and str(value)
        settings = {f"tracking.{key}": value for key, value in tracking.items()}
        settings |= {"stages": list(stages), "workers": 1, "regression.sweeps": 20, **dict(options)}
        return run("player-mass", out=tmp_path / "out", set=settings)

    return analyse


@pytest.fixture
def counts():
    """The count in the report whose description starts with some words."""

    def counts(result, words):
        table = result.tables["tracking_preparation"]
        return table.loc[table["what"].str.startswith(words), "count"].item()

    return counts
