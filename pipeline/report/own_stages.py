"""The report's account of a user's own stage."""

from typing import Any

import pandas as pd

from pitchcast.pipeline.report.content import Content, Section, Table


def describe_own_stage(name: str, product: Any) -> Content:
    """A frame becomes a table, and text a paragraph. Anything else is only for later stages."""
    title = name.replace("_", " ").strip().capitalize()
    if isinstance(product, pd.DataFrame | pd.Series):
        frame = pd.DataFrame(product)
        has_labels = any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index)
        frame = frame.reset_index(drop=not has_labels)
        headings = [
            "_".join(filter(None, map(str, c))) if type(c) is tuple else str(c) for c in frame
        ]
        table = Table(name, title, frame.set_axis(headings, axis="columns"), in_terminal=True)
        return Content([Section(title, [table], order=15)])
    if isinstance(product, str):
        return Content([Section(title, [], order=15, headline=product)])
    return Content()
