"""The parts of `tune_dynamic.py`."""
