"""Tables that say whom the best third-placed teams meet."""

import csv
from collections.abc import Sequence
from itertools import combinations
from math import comb
from pathlib import Path

import pandas as pd

from pitchcast.models.competition import BestPlaced, Slot
from pitchcast.pipeline.matches.competitions.rules import FOLDER


def read_allocation(
    path: Path, best: BestPlaced, entrants: Sequence[Slot]
) -> dict[frozenset[int], tuple[int, ...]]:
    """`BestPlaced.allocation` for a round of `entrants`, from a user's file or a shipped one.

    The file has a column for each opponent, such as `1A`, and a row for each set of groups whose
    teams may advance. A cell names the group whose team meets that opponent.
    """
    seats = [seat for seat, slot in enumerate(entrants) if slot.source == best.name]
    opponents = [entrants[seat ^ 1] for seat in sorted(seats, key=lambda seat: entrants[seat])]
    columns = [f"{slot.place + 1}{slot.source}".upper() for slot in opponents]
    try:
        file = path if path.exists() else FOLDER / path.name
        table = pd.read_csv(file, sep=None, engine="python", dtype=str, encoding="utf-8-sig")
        table = table.rename(columns=lambda name: name.strip().upper())
    except (OSError, ValueError, csv.Error):
        raise ValueError(f"the allocation {path} is not a readable CSV file in UTF-8") from None
    if absent := [column for column in columns if column not in table]:
        raise ValueError(f"the allocation {path.name} has no column {absent[0]}. Add it")
    groups = [slot.source for slot in best.entrants]
    rows = [pd.Index(groups).get_indexer(table[column].str.strip()) for column in columns]
    allocation = {frozenset(row): row for row in zip(*(row.tolist() for row in rows), strict=True)}
    for chosen in combinations(range(len(groups)), best.count):
        if frozenset(chosen) not in allocation:
            raise ValueError(
                f"the allocation {path.name} needs {comb(len(groups), best.count)} rows, and has "
                f"none for groups {', '.join(groups[group] for group in chosen)}. Add it"
            )
    return allocation
