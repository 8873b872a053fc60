"""The report stage: figures, and one page that needs nothing else."""

import base64
from functools import partial
from pathlib import Path

from pitchcast.pipeline.matches.leagues import league_slug
from pitchcast.pipeline.report.cells import cells
from pitchcast.pipeline.report.content import Figure, Section, Table
from pitchcast.pipeline.report.drawing import render_png
from pitchcast.pipeline.stages.context import Run

_MOST_ROWS = 1000
"""A longer table is whole only in its CSV file."""


def write_report(run: Run) -> dict[str, bytes]:
    """The content of `report.html` and `figures/`, by file name."""
    import jinja2

    figures = {
        _figure_file(section, item): partial(render_png, item.draw)
        for section in run.sections
        for item in section.items
        if isinstance(item, Figure)
    }
    images = dict(zip(figures, run.workers.map(list(figures.values()), "Figures"), strict=True))
    ordered = sorted((s for s in run.sections if s.items or s.headline), key=lambda s: s.order)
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
    page = templates.get_template("page.html").render(
        title=run.config.title,
        subtitle=_subtitle(run),
        sections=[section for section in ordered if not section.league],
        leagues={
            league: own
            for league in run.config.leagues
            if (own := [section for section in ordered if section.league == league])
        },
        cells=cells,
        slug=league_slug,
        most_rows=_MOST_ROWS,
        image=lambda section, item: base64.b64encode(images[_figure_file(section, item)]).decode(),
    )
    return images | {"report.html": page.encode()}


def _figure_file(section: Section, figure: Figure) -> str:
    suffix = f"_{league_slug(section.league)}" if section.league else ""
    return f"figures/{figure.name}{suffix}.png"


def _subtitle(run: Run) -> str:
    parts = [", ".join(run.config.leagues)] if "matches" in run.config.stages else []
    if "source" in run.facts:
        parts.append(f"data from {run.facts['source']}")
    if run.backdated:
        parts.append(f"as of {run.today}")
    if "device" in run.facts:
        parts.append(f"trained on {run.facts['device'].upper()}")
    return " · ".join(parts)
