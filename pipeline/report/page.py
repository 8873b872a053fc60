"""The report's figures, and one page that needs nothing else."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from pitchcast.pipeline.matches.leagues import describe, league_slug
from pitchcast.pipeline.report.cells import cells, percent
from pitchcast.pipeline.report.content import (
    INTERNALS,
    Content,
    Figure,
    Masthead,
    Panel,
    RunInfo,
    Section,
    Table,
)
from pitchcast.pipeline.report.drawing import render

_FOLDER = Path(__file__).parent
_MOST_ROWS = 1000
"""A longer table is whole only in its CSV file."""
_ANSWERS_BELOW = 13
"""The headlines of sections with a lower `order` open the page."""
_PHONE_CHARACTERS = 50
_LEAGUES_AT = 15
"""Several leagues' own parts follow the shared sections that have a lower `order` than this."""
_SVG_FONT = b'<style type="text/css">text{font-family:system-ui,sans-serif!important}'
"""Readers seldom have the font in which a figure was laid out, and would get a serif."""

Images = Mapping[str, Mapping[str, bytes]]
"""By the name of each figure's file, its bytes in each format."""


@dataclass(frozen=True)
class _Part:
    """The whole page, or one league's share of it."""

    id: str
    masthead: Masthead
    answers: list[str]
    sections: list[Section]
    internals: list[Section]


def figure_jobs(content: Content) -> dict[str, partial[dict[str, bytes]]]:
    """A job that draws each figure, by its file name."""
    return {
        _figure_file(section, item): partial(
            render, item.draw, ("png", "svg") if item.on_page else ("png",)
        )
        for section in content.sections
        for item in section.items
        if isinstance(item, Figure)
    }


def render_page(info: RunInfo, content: Content, images: Images) -> str:
    """`report.html`, with the drawn figures inside it."""
    import jinja2

    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.tests |= {
        name: lambda item, kind=kind: isinstance(item, kind)
        for name, kind in (("table", Table), ("figure", Figure), ("panel", Panel))
    }
    templates.filters["percent"] = partial(percent, decimals=0)
    by_league: dict[str, list[Section]] = {"": []}
    for section in content.sections:
        by_league.setdefault(section.league, []).append(section)
    masthead = Masthead(info.config.title, _dateline(info, content.facts))
    script = (_FOLDER / "page.js").read_text(encoding="utf-8")
    return templates.get_template("page.html").render(
        title=info.config.title,
        page=_part("part", masthead, by_league.pop("")),
        leagues=[
            _part(f"league-{league_slug(league)}", Masthead(describe(league).name, ""), own)
            for league, own in by_league.items()
        ],
        leagues_at=_LEAGUES_AT,
        source=content.facts.get("source"),
        cells=cells,
        is_broad=_is_broad,
        most_rows=_MOST_ROWS,
        image=lambda section, item: _embedded(images[_figure_file(section, item)]["svg"]),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _part(name: str, masthead: Masthead, sections: Sequence[Section]) -> _Part:
    """The main headlines move to the top, and neighbours with one title become one section."""
    ordered = sorted(sections, key=lambda section: section.order)
    masthead = next((section.masthead for section in ordered if section.masthead), masthead)
    answers, shown = list[str](), list[Section]()
    for section in ordered:
        items = [item for item in section.items if getattr(item, "on_page", True)]
        headline = section.headline
        if headline and (not answers or section.order < _ANSWERS_BELOW):
            answers, headline = [*answers, headline], ""
        if shown and shown[-1].title == section.title:
            items = [*shown[-1].items, *filter(None, [headline]), *items]
            shown[-1] = replace(shown[-1], items=items)
        elif items or headline:
            shown.append(replace(section, items=items, headline=headline))
    findings = [section for section in shown if section.order < INTERNALS] or shown
    return _Part(name, masthead, answers, findings, shown[len(findings) :])


def _is_broad(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> bool:
    """Whether a table is too wide for a phone, which then shows each row as a block."""
    columns = zip(headings, *rows, strict=True)
    widths = (max(map(len, [*heading.split(), *texts])) + 1.5 for heading, *texts in columns)
    return sum(widths) > _PHONE_CHARACTERS


def _embedded(svg: bytes) -> str:
    """As an image's address, so that one figure's names and styles cannot reach another's."""
    svg = svg[svg.index(b"<svg") :].replace(b'<style type="text/css">', _SVG_FONT, 1)
    return f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"


def _figure_file(section: Section, figure: Figure) -> str:
    suffix = f"_{league_slug(section.league)}" if section.league else ""
    return f"figures/{figure.name}{suffix}.png"


def _dateline(info: RunInfo, facts: Mapping[str, Any]) -> str:
    names = [describe(league).name for league in info.config.leagues]
    parts = [", ".join(names)] if "matches" in info.config.stages else []
    if info.backdated:
        parts.append(f"as of {info.today}")
    if "device" in facts:
        parts.append(f"trained on {facts['device'].upper()}")
    return " · ".join(filter(None, parts))
