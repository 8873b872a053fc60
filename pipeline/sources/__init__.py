"""Where matches come from: the sites, users' files and the embedded results.

Every source yields `Document`s, and `assembly.assemble` turns any of them into the match table.
"""

from collections.abc import Iterable, Mapping
from datetime import date
from os import PathLike, fspath
from typing import TYPE_CHECKING

from pitchcast.pipeline.config.sources import DateOrder, MatchesSettings
from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.matches.leagues import DEFAULT_LEAGUE, league_code

if TYPE_CHECKING:
    from pitchcast.pipeline.sources.assembly import Reading

__all__ = ["read_matches"]


def read_matches(
    paths: str | PathLike[str] | Iterable[str | PathLike[str]],
    *,
    league: str = DEFAULT_LEAGUE,
    seasons: str | None = None,
    columns: Mapping[str, str] | None = None,
    aliases: Mapping[str, str] | None = None,
    date_order: DateOrder | None = None,
    today: date | None = None,
) -> "Reading":
    """Read, check and join files, folders or glob patterns: `matches, notes = read_matches(...)`.

    A file that names no league belongs to `league`. A match with no score is a fixture from
    `today` on, and is dropped before that. The other options are those of the config's `matches`.
    """
    # The config imports this package for its settings, and must not wait for pandas.
    from pitchcast.pipeline.sources.assembly import assemble
    from pitchcast.pipeline.sources.files import file_documents

    files = [fspath(path) for path in ([paths] if isinstance(paths, str | PathLike) else paths)]
    if not files:
        raise InputError("No files were given to read matches from.")
    settings = MatchesSettings.checked(
        files=files,
        seasons=seasons,
        columns=columns or {},
        aliases=aliases or {},
        date_order=date_order,
    )
    documents = file_documents(files, league_code(league))
    return assemble(documents, settings, today=today or date.today())
