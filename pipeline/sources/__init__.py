"""Where matches come from: the sites, users' files and the embedded results.

Every source yields `Document`s, and `assembly.assemble` turns any of them into the match table.
"""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from os import PathLike
from typing import TYPE_CHECKING, TypeAlias

from pitchcast.pipeline.config.sources import DateOrder, MatchesSettings
from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.matches.leagues import league_code

if TYPE_CHECKING:
    import pandas as pd

    from pitchcast.pipeline.sources.assembly import Reading

    File: TypeAlias = str | PathLike[str] | pd.DataFrame

__all__ = ["read_matches"]


def read_matches(
    paths: "File | Iterable[File]",
    *,
    league: str | None = None,
    seasons: str | None = None,
    columns: Mapping[str, str] | None = None,
    aliases: Mapping[str, str] | None = None,
    date_order: DateOrder | None = None,
    encoding: str | None = None,
    keep: Sequence[str] = (),
    today: date | None = None,
) -> "Reading":
    """Read, check and join matches: `matches, notes = read_matches(...)`.

    Args:
        paths: A file, a folder, a glob pattern or a DataFrame, or a list of any of these.
        league: The league of files that name none. By default it follows from their clubs.
        keep: Further columns of numbers to carry into the table. `travel_km` takes the column of
            that name, or the pair `home_travel_km` and `away_travel_km`.
        today: A match with no score is a fixture from this day on, and is dropped before it.

    The other options are those of the config's `matches`.
    """
    # The command line imports this package, and must not wait for pandas.
    from pitchcast.pipeline.sources.assembly import assemble
    from pitchcast.pipeline.sources.files import file_documents

    settings = MatchesSettings.checked(
        files=paths,
        seasons=seasons,
        columns=columns or {},
        aliases=aliases or {},
        date_order=date_order,
        encoding=encoding,
    )
    if not settings.files:
        raise InputError("No files were given to read matches from.")
    documents = file_documents(settings.files, league_code(league or ""))
    return assemble(documents, settings, today=today or date.today(), keep=keep)
