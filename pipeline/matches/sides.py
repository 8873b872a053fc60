"""Which club is called the home side. On neutral ground, files need not agree."""

import numpy as np
import pandas as pd

from pitchcast.pipeline.matches.findings import Findings
from pitchcast.pipeline.matches.leagues import LEAGUES
from pitchcast.pipeline.matches.schema import SIDES

_OTHER = dict([SIDES, SIDES[::-1]])


def opposite(column: str) -> str:
    """The other side's column, as `away_xg` for `home_xg`. A column of neither is its own."""
    first, _, rest = column.partition("_")
    if first in _OTHER and rest:
        return f"{_OTHER[first]}_{rest}"
    if first in ("odds", "closing", "p") and rest in _OTHER:
        return f"{first}_{_OTHER[rest]}"
    return column


def align_sides(rows: pd.DataFrame, findings: Findings) -> pd.DataFrame:
    """Turn round each row whose match an earlier `source` lists the other way, within a day.

    Not in a domestic league, where one of the files is then simply wrong.
    """
    if rows["source"].nunique() < 2 or (domestic := rows["league"].isin(LEAGUES)).all():
        return rows
    home, away = np.split(pd.factorize(pd.concat([rows["home_team"], rows["away_team"]]))[0], 2)
    meetings = pd.DataFrame(
        {
            "league": pd.factorize(rows["league"])[0],
            "low": np.minimum(home, away),
            "high": np.maximum(home, away),
            "day": rows["date"].to_numpy("datetime64[D]").astype(int),
        }
    )
    order = np.lexsort(meetings.to_numpy().T[::-1])
    steps = np.diff(meetings.to_numpy()[order], axis=0, prepend=-9)
    meeting = np.empty(len(rows), dtype=int)
    meeting[order] = (steps[:, :3].any(axis=1) | (steps[:, 3] > 1)).cumsum()
    source = rows["source"].to_numpy()
    by_source = pd.DataFrame({"source": source, "home": home}).sort_values("source", kind="stable")
    first = by_source.groupby(meeting[by_source.index]).transform("first").sort_index()
    # A file that lists both orders holds two matches, and so settles nothing.
    both_ways = pd.Series(home).groupby([meeting, source]).transform("nunique") > 1
    turned = ((first["home"] != home) & ~both_ways.groupby(meeting).transform("any")).to_numpy()
    turned = turned & ~domestic.to_numpy()
    if not turned.any():
        return rows
    findings.note_rows("converted", "sides turned round to agree with another file", rows[turned])
    sided = {
        name: rows[name].mask(turned, rows[opposite(name)])
        for name in rows
        if opposite(name) != name and opposite(name) in rows
    }
    if "shootout_winner" in rows:
        winners = rows["shootout_winner"]
        sided["shootout_winner"] = winners.mask(turned, winners.map(_OTHER))
    return rows.assign(**sided)
