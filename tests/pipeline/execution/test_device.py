"""The choice of device, against a stand-in for TensorFlow on a machine with a GPU."""

from contextlib import contextmanager
from functools import cache
from types import SimpleNamespace

import pytest

from pitchcast.pipeline.errors import SettingError
from pitchcast.pipeline.execution import device
from pitchcast.pipeline.execution.device import choose_device, on_device


class StandIn:
    """As TensorFlow does, it claims every visible GPU when it first computes."""

    errors = SimpleNamespace(OpError=NotImplementedError)
    square = None

    def __init__(self):
        self.config, self.visible, self.place = self, ["GPU"], "/GPU:0"
        self.has_xla, self.claimed = True, None

    def list_physical_devices(self, kind):
        return ["GPU"]

    def get_visible_devices(self, kind):
        return self.visible

    def set_visible_devices(self, devices, kind):
        if self.claimed is not None:
            raise RuntimeError("Visible devices cannot be modified after being initialized")
        self.visible = devices

    @contextmanager
    def device(self, name):
        self.place = name
        yield

    def ones(self, shape):
        self.claimed = self.visible

    def function(self, *_, **__):
        if self.place == "/GPU:0" and not self.has_xla:
            raise NotImplementedError("could not find registered platform")
        return bool


@pytest.fixture
def tensorflow(monkeypatch):
    stand_in = StandIn()
    monkeypatch.setattr(device, "_tensorflow", lambda: stand_in)
    monkeypatch.setattr(device, "_compiles_on", cache(device._compiles_on.__wrapped__))
    return stand_in


def test_the_cpu_leaves_the_gpu_untouched(tensorflow):
    with on_device("cpu") as used:
        assert (used, tensorflow.place, tensorflow.claimed) == ("cpu", "/CPU:0", [])
    with pytest.raises(SettingError, match="Restart Python"):
        choose_device("gpu")


def test_a_gpu_is_used_by_default_and_the_cpu_can_follow(tensorflow):
    assert [choose_device(wanted) for wanted in ("auto", "cpu", "gpu")] == ["gpu", "cpu", "gpu"]


def test_a_gpu_without_xla_is_passed_over_with_a_notice(tensorflow, caplog):
    tensorflow.has_xla = False
    with on_device("auto") as used:
        assert (used, tensorflow.place) == ("cpu", "/CPU:0")
    assert "Networks train on the CPU" in caplog.text
    with pytest.raises(SettingError, match="XLA"):
        choose_device("gpu")
