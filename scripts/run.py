"""Run a config: `python scripts/run.py configs/epl.yaml`. The same as `pitchcast run`."""

import sys

from pitchcast.pipeline.cli import main

if __name__ == "__main__":
    main(["run", *sys.argv[1:]])
