"""Tables as LaTeX and Markdown, and figures as SVG and PDF. Users' text stays text in each."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import pandas as pd

from pitchcast.pipeline.report.cells import cells
from pitchcast.pipeline.report.content import Content, Table
from pitchcast.pipeline.report.drawing import render

_LATEX = str.maketrans(
    {character: rf"\{character}" for character in "&%$#_{}"}
    # At the start of a row, these two would be read as options of the line break before it.
    | {"[": "{[}", "*": "{*}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}"}
)
_MARKDOWN = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")
_ROWS_ON_A_PAGE = 40
_LONG_TEXT = 40
_SHRUNK_TO_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"


def figure_files(png_name: str, draw: partial) -> dict[str, bytes]:
    """The SVG and PDF files that belong beside a figure's PNG file."""
    import matplotlib

    # TrueType, since journals refuse matplotlib's default of Type 3.
    with matplotlib.rc_context({"pdf.fonttype": 42}):
        images = render(draw, ("svg", "pdf"))
    return {f"{png_name.removesuffix('.png')}.{kind}": image for kind, image in images.items()}


def table_files(content: Content, frames: Mapping[str, pd.DataFrame]) -> dict[str, bytes]:
    """Each table's files, whole and rounded as shown. `frames` holds all the leagues' rows."""
    items = (item for section in content.sections for item in section.items)
    tables = {item.name: item for item in items if isinstance(item, Table)}
    return {
        f"tables/{name}.{suffix}": write(replace(table, frame=frames[name])).encode()
        for name, table in tables.items()
        for suffix, write in (("tex", to_latex), ("md", to_markdown))
    }


def to_latex(table: Table) -> str:
    """A float with its caption, note and label, or a `longtable` if it would not fit a page."""
    headings, numeric, rows = cells(table, len(table.frame))
    frame = pd.DataFrame([map(_latex, row) for row in rows], columns=range(len(headings)))
    is_long = [any(len(row[at]) > _LONG_TEXT for row in rows) for at in range(len(headings))]
    wrapped = rf"p{{{0.5 / max(sum(is_long), 1):.2f}\linewidth}}"
    kinds = zip(numeric, is_long, strict=True)
    columns = "".join("r" if number else wrapped if long else "l" for number, long in kinds)
    style = frame.style.hide().relabel_index(list(map(_format_safe, headings)), axis="columns")
    # LaTeX numbers tables itself.
    caption = _latex(re.sub(r"^Table \d+\. ", "", table.title))
    label = "tab:" + re.sub(r"\W", "_", table.name, flags=re.ASCII)
    note = [rf"\par\smallskip{{\footnotesize {_latex(table.note)}\par}}"] if table.note else []
    if len(rows) > _ROWS_ON_A_PAGE:
        body = style.to_latex(
            column_format=columns,
            hrules=True,
            environment="longtable",
            caption=caption,
            label=label,
        )
        lines = [r"{\scriptsize\setlength{\tabcolsep}{3pt}", body.rstrip() + "}", *note]
    else:
        body = style.to_latex(column_format=columns, hrules=True)
        lines = [
            *(r"\begin{table}[htbp]", r"\centering", rf"\caption{{{caption}}}\label{{{label}}}"),
            *(r"\smallskip", _SHRUNK_TO_FIT + "{%", body.rstrip() + "}", *note, r"\end{table}"),
        ]
    return "\n".join([r"% Needs \usepackage{booktabs,graphicx,longtable}", *lines, ""])


def to_markdown(table: Table) -> str:
    """A pipe table, between its title and its note."""
    headings, numeric, rows = cells(table, len(table.frame))
    frame = pd.DataFrame([map(_markdown, row) for row in rows], columns=range(len(headings)))
    body = frame.to_markdown(
        index=False,
        headers=list(map(_markdown, headings)),
        colalign=["right" if number else "left" for number in numeric] if rows else None,
        disable_numparse=True,
    )
    parts = [f"**{_markdown(table.title)}**", body, _markdown(table.note)]
    return "\n\n".join(filter(None, parts)) + "\n"


def _one_line(text: str) -> str:
    return re.sub(r"[\s\x00-\x1f\x7f]+", " ", text).strip()


def _latex(text: str) -> str:
    escaped = re.sub(r"-(?=-)", "-{}", _one_line(text).translate(_LATEX))
    return f"$-${escaped[1:]}" if re.fullmatch(r"-[\d.,]+%?", text) else escaped


def _format_safe(heading: str) -> str:
    """Pandas passes headings through `str.format`."""
    return _latex(heading).replace("{", "{{").replace("}", "}}")


def _markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", _one_line(text))
