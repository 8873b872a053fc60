"""How work gets done: the cache, workers, devices, progress and files."""

import sys
import time

_IS_NEW_SCRIPT = "numpy" not in sys.modules and hasattr(sys.modules.get("__main__"), "__file__")
NOTHING_LOADED_BEFORE = time.time() if _IS_NEW_SCRIPT else 0.0
"""A time before which no model's code can have been imported, or 0 if none is known.

The start of the process can be much earlier: a shell that runs `pip install . && pitchcast run`
may hand its own process to the last command.
"""
