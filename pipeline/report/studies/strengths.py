"""The report's account of strengths across seasons."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import is_color_like, to_hex

from pitchcast.pipeline.errors import SettingError
from pitchcast.pipeline.matches.clubs import find_club
from pitchcast.pipeline.report.content import Content, Figure, RunInfo, Section, Table
from pitchcast.pipeline.report.studies.figures import draw_strengths
from pitchcast.pipeline.studies.selection import season_range
from pitchcast.pipeline.studies.strengths import SeasonStrengths, StrengthsStudy

_MOST_LINES, _STRONGEST = 12, 6


def describe_strengths(info: RunInfo, study: StrengthsStudy) -> Content:
    settings, strengths = info.config.strengths, study.table
    teams, seasons = list(strengths["team"].unique()), season_range(strengths)
    find = partial(find_club, clubs=teams, aliases=info.config.matches.aliases, where=seasons)
    by_season = strengths.pivot(index="season", columns="team", values="strength")
    ranked = by_season.sum().sort_values(ascending=False, kind="stable").index
    charted = list(dict.fromkeys(find(name, key="strengths.teams") for name in settings.teams))
    charted = charted or (teams if len(teams) <= _MOST_LINES else list(ranked[:_STRONGEST]))
    colours = dict(zip(charted, _palette(len(charted)), strict=True))
    if study.totals:
        colours |= study.totals.table.groupby("team")["colour"].first().dropna().to_dict()
    for name, colour in settings.colours.items():
        if not is_color_like(colour):
            raise SettingError("strengths.colours", f"'{colour}' is not like \"#f27b00\" or navy.")
        colours[find(name, key="strengths.colours")] = colour

    latest = by_season.iloc[-1]
    leaders = latest.index[np.isclose(latest, latest.max())]
    items: list[str | Table | Figure] = [
        "One team beats another with probability s / (s + t), where s and t are their strengths "
        "and a draw is half a win. Each season is fitted on its own, and sums to 1.",
        Figure(
            "strengths",
            "Strength across seasons",
            partial(draw_strengths, by_season[charted], colours),
            f"{len(charted)} of {len(teams)} teams. Choose them with strengths.teams.",
        ),
        Table(
            "strengths_by_team",
            "Strength by team and season",
            by_season[ranked].T.rename_axis(columns=None).reset_index(),
            formats=dict.fromkeys(by_season.index, ".3f"),
        ),
        Table(
            "strengths",
            "Wins and strengths",
            strengths,
            formats={"wins": "g", "strength": ".5f"},
            page_rows=0,
        ),
        *_notes(study),
    ]
    headline = f"Strongest in {latest.name}: {' and '.join(leaders)}, at {latest.max():.3f}."
    return Content([Section(f"Team strengths, {seasons}", items, order=10, headline=headline)])


def wrong_sum(fit: SeasonStrengths) -> str:
    """A warning if a season's win totals do not add up, and otherwise nothing."""
    wins = fit.table["wins"].sum()
    if fit.expected_wins in (None, wins):
        return ""
    return (
        f"The totals of {fit.season} sum to {wins:g}, but {fit.meetings} meetings a pair make "
        f"{fit.expected_wins}. They are fitted as given."
    )


def _notes(study: StrengthsStudy) -> Iterator[str]:
    if study.totals and (blanks := study.totals.blanks):
        yield f"Left out for having no total ({len(blanks)}): {'; '.join(blanks[:10])}."
    if study.totals and (unused := study.totals.unused_columns):
        yield f"Columns not used: {', '.join(unused)}."
    for fit in study.seasons:
        if warning := wrong_sum(fit):
            yield warning
        if guests := ", ".join(fit.guests):
            yield f"Left out of {fit.season}, for having only a few matches: {guests}."
        if fit.regularised:
            yield (
                f"In {fit.season} some teams won or lost every match against the rest, or never "
                "met them. To keep the strengths finite, each team is given two more draws, shared "
                "among the others."
            )
    if not study.totals:
        yield (
            "davidson_strength comes from a model with draws and home advantage, and a prior that "
            "pulls the clubs together."
        )


def _palette(size: int) -> list[str]:
    if size <= colormaps["tab10"].N:
        return [to_hex(colormaps["tab10"](number)) for number in range(size)]
    return [to_hex(colour) for colour in colormaps["turbo"](np.linspace(0, 1, size))]
