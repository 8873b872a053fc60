"""`python -m pitchcast.pipeline.cli`, for where the `pitchcast` command is not on the path."""

from pitchcast.pipeline.cli import main

if __name__ == "__main__":
    main()
