import pytest

from pitchcast.pipeline.execution.device import on_device


@pytest.fixture(autouse=True)
def _cpu():
    with on_device("cpu"):
        yield
