"""The `players:` section of the config."""

from typing import Literal

TeamNewsLevel = Literal["none", "availability", "lineups"]
