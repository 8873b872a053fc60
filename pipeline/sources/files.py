"""Users' own files, and the results that ship with pitchcast."""

import glob
import os
from collections.abc import Iterator, Sequence
from importlib import resources
from itertools import islice
from pathlib import Path

import pandas as pd

from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.sources import limits
from pitchcast.pipeline.sources.cells import Cells
from pitchcast.pipeline.sources.document import Document
from pitchcast.pipeline.sources.headers import column_key
from pitchcast.pipeline.sources.layouts import Layout
from pitchcast.pipeline.sources.tabular import read_bytes
from pitchcast.pipeline.sources.words import is_known

SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet", ".json", ".html", ".htm")
"""What is read from a folder. A file that is named directly may end in anything."""

EMBEDDED_LEAGUE = "E0"


def file_documents(files: Sequence[str | pd.DataFrame], league: str = "") -> list[Document]:
    """Each frame, and every file that the paths, folders and glob patterns name, once each."""
    frames = [file for file in files if isinstance(file, pd.DataFrame)]
    paths: dict[str, Path] = {}
    for pattern in (file for file in files if isinstance(file, str)):
        found = list(islice(_expand(pattern), limits.FILES.most + 1))
        if not found:
            raise InputError(
                f"{pattern} is not a file, a folder of {', '.join(SUFFIXES)} files, or a pattern "
                f"that matches any. The current folder is {Path.cwd()}."
            )
        paths |= {os.path.realpath(path): path for path in found}
        limits.FILES.check(len(paths), pattern)
    documents, size = [], 0
    for path in sorted(paths.values()):
        documents.append(Document(str(path), read_bytes(path), league))
        size += len(documents[-1].content)
        limits.TOTAL_BYTES.check(size, path)
    for number, frame in enumerate(frames, start=1):
        name = f"DataFrame {number}" if len(frames) > 1 else "the DataFrame"
        documents.append(_frame_document(frame, name, league))
    return documents


def _frame_document(frame: pd.DataFrame, name: str, league: str) -> Document:
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    # Titles or repeated headers among the rows leave no column of numbers or dates under a header.
    typed = any(dtype.kind in "iufM" for dtype in frame.dtypes) and frame.columns.nlevels == 1
    if typed and any(is_known(column_key(str(label))) for label in frame.columns):
        return Document(name, b"", league, cells=Cells.of_frame(frame, name))
    return Document(name, frame.to_csv(index=False).encode(errors="replace"), league)


def embedded_document() -> Document:
    content = resources.files(__package__).joinpath("embedded_results.csv").read_bytes()
    return Document("the embedded results", content, layout=Layout.EMBEDDED)


def _expand(pattern: str) -> Iterator[Path]:
    # os.path answers False where pathlib raises, as for a name that is too long.
    pattern = os.path.expanduser(pattern)  # noqa: PTH111
    literal = os.path.exists(pattern)  # noqa: PTH110
    for name in [pattern] if literal else glob.iglob(pattern, recursive=True):  # noqa: PTH207
        path = Path(name)
        if not path.is_dir():
            yield path
            continue
        for inside in path.rglob("*"):
            # `~$` marks the lock file of an open workbook.
            hidden = any(part.startswith((".", "~$")) for part in inside.relative_to(path).parts)
            if inside.suffix.lower() in SUFFIXES and not hidden and inside.is_file():
                yield inside
