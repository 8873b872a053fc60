"""Starting TensorFlow quietly, on the device that the config asks for."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from pitchcast.pipeline.errors import SettingError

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
    sys.stderr.flush()
    standard_error = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(standard_error, 2)
        os.close(standard_error)


@cache
def _tensorflow() -> Any:
    with quiet_tensorflow():
        import tensorflow as tf

        tf.config.list_physical_devices()
        # XLA announces its first compilation, whatever the log level.
        with suppress(tf.errors.OpError):
            tf.function(tf.square, jit_compile=True, autograph=False)(tf.ones(()))
    tf.get_logger().setLevel(logging.ERROR)
    return tf


def choose_device(wanted: str) -> str:
    """`cpu` or `gpu`, for the config's `auto`, `cpu` or `gpu`."""
    has_gpu = bool(_tensorflow().config.list_physical_devices("GPU"))
    if wanted == "gpu" and not has_gpu:
        raise SettingError(
            "device",
            "'gpu' was asked for, but TensorFlow sees none. "
            'Install its CUDA libraries with pip install ".[gpu]", or use auto.',
        )
    return "gpu" if has_gpu and wanted != "cpu" else "cpu"


@contextmanager
def on_device(wanted: str) -> Iterator[str]:
    device = choose_device(wanted)
    with _tensorflow().device(f"/{device.upper()}:0"):
        yield device
