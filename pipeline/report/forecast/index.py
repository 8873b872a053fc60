"""The top of a page of several competitions: one ranking of all their teams."""

from collections.abc import Iterable, Sequence

import pandas as pd

from pitchcast.pipeline.matches.leagues import describe
from pitchcast.pipeline.report.content import Content, Masthead, RunInfo, Section
from pitchcast.pipeline.report.forecast.boards import (
    Board,
    board_panel,
    number_column,
    place_column,
    team_column,
    text_column,
)
from pitchcast.pipeline.report.forecast.charts import SDS_IN_90_PERCENT
from pitchcast.pipeline.report.forecast.fixtures import adjustment_notes
from pitchcast.pipeline.report.forecast.words import listed, long_date

_SHOWN = 20
_SHOWN_OF_EACH = 5
_MOST_NAMED = 3
_NOTE = (
    "A rating is the goals by which a team would beat the average one in its ranking, on neutral "
    "ground, give or take a 90% interval. Attack and defence add up to it."
)


def describe_ranking(info: RunInfo, ratings: pd.DataFrame, leagues: Sequence[str]) -> Content:
    groups = [group.set_index("team") for _, group in ratings.groupby("group")]
    shown, items = _SHOWN if len(groups) == 1 else _SHOWN_OF_EACH, []
    for group in groups:
        title = _names(group["league"].unique()) if len(groups) > 1 else ""
        note = _NOTE if group is groups[0] else ""
        items.append(board_panel([_board(group.head(shown))], title, note))
        if len(group) > shown:
            items.append(board_panel([_board(group)], f"All {len(group):,} teams", folded=True))
    leaders = listed(group.index[0] for group in groups)
    headline = f"{leaders} are the strongest of these {len(ratings):,} teams."
    if len(groups) > 1:
        headline = (
            f"{leaders} lead {len(groups)} separate rankings: no matches in the data link their "
            "competitions, so they cannot be put on one scale."
        )
    headline = (headline if groups else "") + adjustment_notes(info, ratings["team"].tolist())
    name = _names(leagues) if len(leagues) <= _MOST_NAMED else f"{len(leagues)} competitions"
    masthead = Masthead(name, "As of " * info.backdated + long_date(info.today))
    section = Section("The ranking", items, order=0, headline=headline, masthead=masthead)
    return Content([section], exports={"ratings": ratings})


def _names(leagues: Iterable[str]) -> str:
    return listed(describe(league).name for league in leagues)


def _board(group: pd.DataFrame) -> Board:
    leagues = group["league"].map(lambda league: describe(league).name)
    reaches = [f"± {SDS_IN_90_PERCENT * sd:.2f}" for sd in group["sd"]]
    return Board(
        [
            place_column(group["rank"]),
            team_column(group.index, leagues.to_dict()),
            text_column("League", leagues, "wide"),
            number_column("Attack", group["attack"], decimals=2, sign=True),
            number_column("Defence", group["defence"], decimals=2, sign=True),
            number_column("Rating", group["rating"], decimals=2, sign=True, asides=reaches),
        ]
    )
