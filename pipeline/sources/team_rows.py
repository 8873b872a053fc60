"""Files with a row for each team. Each row becomes a row of its match, and the two join later."""

import re
from collections import Counter

import numpy as np

from pitchcast.pipeline.matches.sides import opposite
from pitchcast.pipeline.sources.cells import each
from pitchcast.pipeline.sources.layouts import KEPT, QUOTES, venue_of
from pitchcast.pipeline.sources.match_rows import MatchRows, Values

_COUNTRY_CODE = re.compile(r"^[a-z]{2,3} (?=[^a-z])")


def by_venue(rows: MatchRows, values: Values) -> Values:
    """Values in which home is the row's own team, with home as the side that was at home."""
    venues = each(venue_of, rows.text("venue"))
    rows.reject("venue", (venues == "") & rows.usable, "A venue is Home, Away or Neutral.")
    teams, opponents = (
        each(lambda name: _COUNTRY_CODE.sub("", name), values[column])
        for column in ("home_team", "away_team")
    )
    spellings = _spellings(values["date"], teams, opponents)
    changes = [f"{written} to {club}" for written, club in spellings.items()]
    rows.findings.note("converted", "spellings of clubs", changes)
    opponents = each(lambda name: spellings.get(name, name), opponents)
    values = values | {"home_team": teams, "away_team": opponents}

    neutral = venues == "neutral"
    # On neutral ground, both rows of a match must still put the same club first.
    turned = (venues == "away") | (neutral & (teams > opponents))
    prices = {column for columns in QUOTES for column in columns}
    sided = {}
    for column in values.keys() - prices:
        mark = KEPT if column.startswith(KEPT) else ""
        if (other := mark + opposite(column.removeprefix(mark))) != column:
            own, theirs = values[column], values.get(other, np.nan)
            sided[column], sided[other] = (
                np.where(turned, theirs, own),
                np.where(turned, own, theirs),
            )
    return values | sided | {"neutral": np.fmax(neutral, values.get("neutral", 0.0))}


def _spellings(days: np.ndarray, teams: np.ndarray, opponents: np.ndarray) -> dict[str, str]:
    """If Betis's row says that it played Cadiz, then whom Cadiz played that day is Betis."""
    met = dict(zip(zip(days.tolist(), teams, strict=True), opponents, strict=True))
    known = set(teams)
    votes = Counter(
        (written, team)
        for (day, team), opponent in met.items()
        if day and (written := met.get((day, opponent), team)) not in known
    )
    claims = Counter(written for written, _ in votes)
    return {written: team for written, team in votes if claims[written] == 1}
