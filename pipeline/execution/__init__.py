"""How work gets done: the cache, workers, devices, progress and files."""
