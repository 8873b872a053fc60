"""A table's values as the text that people read, on the page and in the terminal."""

import pandas as pd

from pitchcast.pipeline.report.content import Table


def cells(table: Table) -> tuple[list[str], list[bool], list[tuple[str, ...]]]:
    """The headings, which columns are numbers, and the rows that are shown."""
    frame = table.frame.head(table.page_rows)
    columns = [
        [_text(value, table.formats.get(name)) for value in values]
        for name, values in frame.items()
    ]
    numeric = [pd.api.types.is_numeric_dtype(kind) for kind in frame.dtypes]
    headings = [str(name).replace("_", " ") for name in frame.columns]
    return headings, numeric, list(zip(*columns, strict=True))


def _text(value: object, spec: str | None) -> str:
    if pd.isna(value) is True:
        return ""
    if isinstance(value, pd.Timestamp):
        return str(value.date())
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str):
        return value
    return format(value, spec or (".4f" if isinstance(value, float) else ""))
