"""Bytes as text."""

import re
from itertools import islice

from pitchcast.pipeline.errors import InputError

UNREADABLE = "\ufffd"
"""What stands for a byte that is not text in the file's encoding."""

# Those that spreadsheets save in. A few names are too little to tell rarer ones from these.
_LATIN = ["utf-16", "cp1252", "cp1254"]
_OTHER_SCRIPTS = ["cp1251", "cp949", "cp932", "gb18030"]
_SAMPLE_LINES = 300


def decode(content: bytes, name: str, encoding: str | None = None) -> tuple[str, str]:
    """The text, and its encoding, which is detected unless it is given."""
    encoding = encoding or _detected(content)
    text = content.decode(encoding, errors="replace").removeprefix("\ufeff")
    if "\0" in text[:32]:
        raise InputError(
            f"{name} is not text in {encoding}. Set matches.encoding, or save it as CSV, TSV, xlsx "
            "or Parquet."
        )
    return text, encoding


def _detected(content: bytes) -> str:
    text = content.decode(errors="replace")
    damaged = text.count(UNREADABLE)
    # In any other encoding, most of what is not ASCII is invalid as UTF-8.
    if not damaged or 3 * damaged <= len(text) - len(text.encode("ascii", errors="ignore")):
        return "UTF-8"
    import chardet

    # Only the names say anything: among columns of numbers, a few accents pass for Chinese.
    lines = islice((line for line in content.splitlines() if not line.isascii()), _SAMPLE_LINES)
    cells = dict.fromkeys(re.split(rb"[,;\t\n]", b"\n".join(lines)))
    names = b"\n".join(cell for cell in cells if not cell.isascii())
    mostly_ascii = 4 * len(names.decode("ascii", errors="ignore")) > 3 * len(names)
    encodings = _LATIN if mostly_ascii else _LATIN + _OTHER_SCRIPTS
    return chardet.detect(names, include_encodings=encodings)["encoding"] or "Windows-1252"
