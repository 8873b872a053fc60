"""Men's international results and shoot-outs, from Mart Jürisoo's public-domain data set.

A copy ships with pitchcast, and is used until a download has more.
"""

import io
import lzma
from dataclasses import replace
from functools import cache, partial
from importlib import resources

import pandas as pd

from pitchcast.pipeline.config.sources import MatchesSettings
from pitchcast.pipeline.sources.document import Document
from pitchcast.pipeline.sources.sites import checks
from pitchcast.pipeline.sources.sites.download import (
    INTERNATIONAL,
    Download,
    Entry,
    Summary,
    UnusableFileError,
)
from pitchcast.pipeline.sources.sites.tables import table_download

RESULTS = Entry(INTERNATIONAL, "", "results.csv")
SHOOTOUTS = Entry(INTERNATIONAL, "", "shootouts.csv")

_MATCH = ["date", "home_team", "away_team"]
_COLUMNS = {
    RESULTS: [*_MATCH, "home_score", "away_score", "tournament", "neutral"],
    SHOOTOUTS: [*_MATCH, "winner"],
}


def downloads(settings: MatchesSettings) -> list[Download]:
    return [
        replace(
            table_download(entry, settings.international_url, f"/{entry.file}"),
            summarise=partial(_summarise, entry),
            embedded=partial(embedded, entry),
        )
        for entry in (RESULTS, SHOOTOUTS)
    ]


@cache
def embedded(entry: Entry) -> tuple[bytes, Summary]:
    """The file as it was published when this release was made."""
    packed = resources.files(__package__).joinpath(f"international_{entry.file}.xz")
    content = lzma.decompress(packed.read_bytes())
    return content, count_results(entry, content)


def as_document(results: bytes, shootouts: bytes) -> Document:
    """One table, in which each tournament is a league and each calendar year a season."""
    matches = _table(RESULTS, results).rename(columns={"tournament": "league"})
    winners = _table(SHOOTOUTS, shootouts).drop_duplicates(_MATCH)
    matches = matches.merge(winners, how="left", on=_MATCH)
    winner = matches.pop("winner")
    matches["season"] = matches["date"].str[:4]
    for side in ("home", "away"):
        matches.loc[winner == matches[f"{side}_team"], "shootout_winner"] = side
    return Document("the international results", matches.to_csv(index=False).encode())


def _summarise(entry: Entry, content: bytes) -> Summary:
    if entry == RESULTS:
        checks.read_whole(as_document(content, embedded(SHOOTOUTS)[0]))
    return count_results(entry, content)


def count_results(entry: Entry, content: bytes) -> Summary:
    table = _table(entry, content)
    played = table[table["home_score"].str.isdecimal()] if entry == RESULTS else table
    return Summary(len(played), max(played["date"].tolist(), default=""), played.size)


def _table(entry: Entry, content: bytes) -> pd.DataFrame:
    checks.require_uncut(entry, content)
    try:
        # Without keep_default_na, the NA of an unplayed match stays as it was written.
        table = pd.read_csv(io.BytesIO(content), dtype=str, keep_default_na=False)
        table = table[_COLUMNS[entry]]
    except (ValueError, KeyError) as error:
        raise UnusableFileError(f"is not a table of {', '.join(_COLUMNS[entry])}") from error
    # `neutral` ends each row, so a file that is cut inside it still has all its cells.
    if "neutral" in table and not table["neutral"].str.upper().isin(["TRUE", "FALSE"]).all():
        raise UnusableFileError("has a row whose neutral is neither TRUE nor FALSE")
    return table
