"""Starting TensorFlow quietly, on the device that the config asks for."""

import logging
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pitchcast.pipeline.errors import InputError, SettingError

logger = logging.getLogger(__name__)

_REDIRECTING = threading.RLock()
_ENVIRONMENT = {
    "KERAS_BACKEND": "tensorflow",
    "TF_CPP_MIN_LOG_LEVEL": "3",
    # Workers share the cores and the GPU, and results must not depend on how many there are.
    "TF_NUM_INTRAOP_THREADS": "1",
    "TF_NUM_INTEROP_THREADS": "1",
    "TF_FORCE_GPU_ALLOW_GROWTH": "true",
    # Searches compile dozens of tiny programs: these halve that time, and fuse small loops.
    "XLA_FLAGS": "--xla_backend_optimization_level=1 "
    "--xla_backend_extra_options=xla_cpu_small_while_loop_byte_threshold=1000000",
}


@contextmanager
def quiet_tensorflow() -> Iterator[None]:
    """Around code that may import TensorFlow, whose C++ side logs before it reads any setting."""
    if "tensorflow" in sys.modules:
        yield
        return
    for name, value in _ENVIRONMENT.items():
        os.environ.setdefault(name, value)
    with _no_standard_error():
        yield


def choose_device(wanted: str) -> str:
    """`cpu` or `gpu`, for the config's `auto`, `cpu` or `gpu`."""
    if wanted == "cpu":
        _hide_gpus()
    elif (problem := _gpu_problem()) is None:
        return "gpu"
    elif wanted == "gpu":
        raise SettingError("device", f"'gpu' was asked for, but {problem}, or use auto.")
    _compiles_on("cpu")
    return "cpu"


@contextmanager
def on_device(wanted: str) -> Iterator[str]:
    """Place TensorFlow's work on the device that `choose_device` picks, and yield its name."""
    device = choose_device(wanted)
    with _tensorflow().device(f"/{device.upper()}:0"):
        yield device


@cache
def _tensorflow() -> Any:
    if find_spec("tensorflow") is None:
        raise InputError(
            "Networks need TensorFlow, which is not installed. It has no build for Intel Macs. "
            "Drop the config's networks, as with --set base_learners.mlp=null."
        )
    with quiet_tensorflow():
        import tensorflow as tf

        tf.config.list_physical_devices()
    tf.get_logger().setLevel(logging.ERROR)
    return tf


def _hide_gpus() -> None:
    """TensorFlow takes memory on every GPU that it sees when it starts, used or not."""
    # It refuses if it has started already.
    with suppress(RuntimeError):
        _tensorflow().config.set_visible_devices([], "GPU")


def _gpu_problem() -> str | None:
    """Why no GPU can be used, and what to do about it."""
    config = _tensorflow().config
    if not config.list_physical_devices("GPU"):
        return 'TensorFlow sees none. On Linux, install its CUDA libraries (pip install ".[gpu]")'
    if not config.get_visible_devices("GPU"):
        return "it is hidden from this process, as after a run with device: cpu. Restart Python"
    if not _compiles_on("gpu"):
        return "XLA, which compiles the networks, does not work on it. Choose cpu"
    return None


@cache
def _compiles_on(device: str) -> bool:
    tf = _tensorflow()
    try:
        # XLA announces its first compilation, whatever the log level.
        with _no_standard_error(), tf.device(f"/{device.upper()}:0"):
            tf.function(tf.square, jit_compile=True, autograph=False)(tf.ones(()))
    except tf.errors.OpError:
        if device == "gpu":
            logger.warning("Networks train on the CPU: this GPU has no XLA, as with Apple's Metal.")
        return False
    return True


@contextmanager
def _no_standard_error() -> Iterator[None]:
    with _REDIRECTING:
        sys.stderr.flush()
        standard_error = os.dup(2)
        try:
            with Path(os.devnull).open("wb") as nowhere:
                os.dup2(nowhere.fileno(), 2)
            yield
        finally:
            os.dup2(standard_error, 2)
            os.close(standard_error)
