"""The report's figures, and one page that needs nothing else."""

import base64
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from pitchcast.pipeline.matches.leagues import league_slug
from pitchcast.pipeline.report.cells import cells
from pitchcast.pipeline.report.content import Content, Figure, RunInfo, Section, Table
from pitchcast.pipeline.report.drawing import render_png

_MOST_ROWS = 1000
"""A longer table is whole only in its CSV file."""


def figure_jobs(content: Content) -> dict[str, partial[bytes]]:
    """A job that draws each figure, by its file name."""
    return {
        _figure_file(section, item): partial(render_png, item.draw)
        for section in content.sections
        for item in section.items
        if isinstance(item, Figure)
    }


def render_page(info: RunInfo, content: Content, images: Mapping[str, bytes]) -> str:
    """`report.html`, with the drawn figures inside it."""
    import jinja2

    ordered = sorted((s for s in content.sections if s.items or s.headline), key=lambda s: s.order)
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.tests |= {
        "table": lambda item: isinstance(item, Table),
        "figure": lambda item: isinstance(item, Figure),
    }
    return templates.get_template("page.html").render(
        title=info.config.title,
        subtitle=_subtitle(info, content.facts),
        sections=[section for section in ordered if not section.league],
        leagues={
            league: own
            for league in info.config.leagues
            if (own := [section for section in ordered if section.league == league])
        },
        cells=cells,
        slug=league_slug,
        most_rows=_MOST_ROWS,
        image=lambda section, item: base64.b64encode(images[_figure_file(section, item)]).decode(),
    )


def _figure_file(section: Section, figure: Figure) -> str:
    suffix = f"_{league_slug(section.league)}" if section.league else ""
    return f"figures/{figure.name}{suffix}.png"


def _subtitle(info: RunInfo, facts: Mapping[str, Any]) -> str:
    parts = [", ".join(info.config.leagues)] if "matches" in info.config.stages else []
    if "source" in facts:
        parts.append(f"data from {facts['source']}")
    if info.backdated:
        parts.append(f"as of {info.today}")
    if "device" in facts:
        parts.append(f"trained on {facts['device'].upper()}")
    return " · ".join(parts)
