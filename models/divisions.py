"""The order of a country's divisions."""

import re

# football-data.co.uk's code for England's fifth division is the only one without its number.
_UNNUMBERED = {"EC": 4}


def division_tier(league: str) -> int:
    """How far down a division is, by the digit that ends its code, as in `E2`. Lower is higher."""
    digit = re.search(r"(?<!\d)\d$", league)
    return _UNNUMBERED.get(league, int(digit[0]) if digit else 0)
