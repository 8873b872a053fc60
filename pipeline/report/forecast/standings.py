"""The season's panels: a league's table, and a tournament's rounds and groups."""

from dataclasses import dataclass

import pandas as pd

from pitchcast.pipeline.forecasting.history import SeasonHistory, changes
from pitchcast.pipeline.forecasting.season import SeasonForecast, label
from pitchcast.pipeline.report.cells import percent
from pitchcast.pipeline.report.content import Panel
from pitchcast.pipeline.report.forecast.boards import (
    Board,
    BoardColumn,
    board_panel,
    chance_column,
    number_column,
    place_column,
    team_column,
    text_column,
)
from pitchcast.pipeline.report.forecast.words import (
    in_a_sentence,
    is_consolation,
    short_date,
    signed,
)

RATING_NOTE = (
    "A rating is the goals by which a team would beat the average one here, on neutral ground."
)


@dataclass(frozen=True)
class LastWeek:
    """The forecast that today's is compared with."""

    day: pd.Timestamp
    forecast: SeasonForecast
    changes: pd.DataFrame
    ratings: pd.Series

    @classmethod
    def of(cls, now: SeasonForecast, history: SeasonHistory | None) -> "LastWeek | None":
        if history is None or (day := history.last_week) is None or now.is_over:
            return None
        ratings = history.ratings[day].set_index("team")["rating"]
        return cls(day, history.odds[day], changes(now, history.odds[day]), ratings)


def what_changed(now: SeasonForecast, before: LastWeek | None) -> str:
    """The favourite, and the largest change in anyone's chances."""
    titles = now.chances["p_title"]
    team, chance = titles.idxmax(), titles.max()
    lead = f"{team} are favourites for the title, at {percent(chance, 0)}"
    if chance == 1:
        lead = f"{team} have won the title"
    if chance == 1 and now.opening:
        then = percent(now.opening.chances["p_title"][team], 0)
        return f"{lead}, from a chance of {then} on the opening day."
    if before is None:
        return f"{lead}."
    since = short_date(before.day)
    moves = before.changes.drop(columns=list(filter(is_consolation, before.changes))).stack()
    mover, column = moves.abs().idxmax()
    if abs(moves[mover, column]) < 0.005:
        return f"{lead}, and nothing has clearly changed since {since}."
    was, is_now = (percent(each.chances.loc[mover, column], 0) for each in (before.forecast, now))
    rose = moves[mover, column] > 0
    if (mover, column) == (team, "p_title"):
        return f"{lead}, {'up' if rose else 'down'} from {was} on {since}."
    zone = in_a_sentence((now.zones | now.rounds)[column])
    whose = "their" if mover == team else f"{mover}'" + "s" * (not mover.endswith("s"))
    return (
        f"{lead}, and since {since} {whose} {zone} chance has {'risen' if rose else 'fallen'} "
        f"from {was} to {is_now}."
    )


def league_table(now: SeasonForecast, ratings: pd.Series, before: LastWeek | None) -> Panel:
    assert now.table is not None
    table = now.standings.set_index("team").join(now.table.set_index("team").drop(columns="points"))
    if not table["played"].any():
        table = table.loc[now.table["team"]].assign(place=range(1, len(table) + 1))
    earlier = before.forecast.standings.set_index("team") if before else table
    ratings = ratings.reindex(table.index)
    on_phones = {
        team: f"P{row.played} · GD {signed(row.goal_difference)}"
        for team, row in zip(table.index, table.itertuples(), strict=True)
    }
    ranges = [
        f"{low}\N{EN DASH}{high}" if low >= 0 else f"{signed(low)} to {signed(high).lstrip('+')}"
        for low, high in zip(table["points_low"], table["points_high"], strict=True)
    ]
    # The title of a tournament is not won in its table.
    zones = {c: n for c, n in now.zones.items() if c != "p_title" or now.tournament is None}
    columns = [
        place_column(table["place"], earlier["place"] if earlier["played"].any() else None),
        team_column(table.index, on_phones),
        number_column("Played", table["played"], "wide"),
        number_column("Goal diff.", table["goal_difference"], "wide", sign=True),
        number_column("Pts", table["points"]),
        _rating_column(ratings, before),
        number_column("Exp. pts", table["expected_points"], asides=ranges),
        *_chance_columns(now, zones, table.index, before),
    ]
    note = (
        f"From {now.simulations:,} simulated seasons. Nine in ten end within the range beside the "
        f"expected points. {RATING_NOTE}{_arrows_note(before)}"
    )
    return board_panel([Board(columns)], "The table" if now.tournament is not None else "", note)


def places_panel(table: pd.DataFrame) -> Panel:
    chances = table.set_index("team").filter(like="position_")
    return Panel("forecast/places.html", chances, "The chance of each final place, %", folded=True)


def rounds_table(
    now: SeasonForecast, ratings: pd.Series, before: LastWeek | None, unlinked: list[str]
) -> Panel:
    """The chance of each round or, once it is over, the opening day's beside what happened."""
    shown = now.opening or now
    assert shown.tournament is not None
    table = shown.tournament.set_index("team")
    rounds = {c: name for c, name in rounds_in_doubt(shown).items() if not is_consolation(c)}
    reached = furthest_rounds(now) if now.opening else None
    on_phones = {team: f"Rating {signed(value, 2)}" for team, value in ratings.items()}
    columns = [
        team_column(table.index, on_phones if reached is None else reached.to_dict()),
        *([text_column("Group", table["group"].map(label), "wide")] if "group" in table else []),
        _rating_column(ratings.reindex(table.index), before)
        if reached is None
        else text_column("Reached", reached[table.index], "wide"),
        *_chance_columns(shown, rounds, table.index, before),
    ]
    note = f"From {shown.simulations:,} simulated tournaments."
    note += f" {RATING_NOTE}{_arrows_note(before)}" if reached is None else ""
    if unlinked:
        note += f" Rated from this competition alone, for want of others: {', '.join(unlinked)}."
    title = "The odds on the opening day, and what happened" if now.opening else ""
    return board_panel([Board(columns)], title or "The chance of reaching each round", note)


def group_tables(now: SeasonForecast) -> Panel:
    firsts = pd.Series(now.odds.positions[:, 0], now.odds.clubs)
    if not _is_decided(now):
        # Never or always first in the simulations is no proof.
        firsts = firsts.clip(1e-9, 1 - 1e-9)
    onward = now.chances[next(iter(now.rounds), "p_title")]
    boards = []
    for name, group in now.standings.set_index("team").groupby("group"):
        if not group["played"].any():
            group = group.loc[onward[group.index].sort_values(ascending=False).index]
        columns = [
            team_column(group.index),
            number_column("P", group["played"]),
            number_column("GD", group["goal_difference"], sign=True),
            number_column("Pts", group["points"]),
            chance_column("Top", firsts[group.index]),
            chance_column("Go on", onward[group.index]),
        ]
        boards.append(Board(columns, f"Group {name}" if len(name) == 1 else label(name)))
    note = "Played, goal difference, points, and the chances of topping the group and of going on."
    return board_panel(boards, "The groups", note)


def rounds_in_doubt(forecast: SeasonForecast) -> dict[str, str]:
    """The label of each round and the title, by column, without those that everyone plays in."""
    rounds = forecast.rounds | {"p_title": forecast.zones["p_title"]}
    return {column: name for column, name in rounds.items() if (forecast.chances[column] < 1).any()}


def furthest_rounds(outcome: SeasonForecast) -> pd.Series:
    labels = outcome.rounds | {"p_title": "Champions"}
    reached = outcome.chances[list(labels)].rename(columns=labels) == 1
    return reached.iloc[:, ::-1].idxmax(axis=1).where(reached.any(axis=1), "First stage")


def _is_decided(forecast: SeasonForecast) -> bool:
    """Whether no team's points in its group can still change."""
    return bool((forecast.odds.points == forecast.odds.points[:, :1]).all())


def _rating_column(ratings: pd.Series, before: LastWeek | None) -> BoardColumn:
    moves = ratings - before.ratings.reindex(ratings.index) if before else None
    return number_column("Rating", ratings, "spare", decimals=2, sign=True, changes=moves)


def _chance_columns(
    now: SeasonForecast, labels: dict[str, str], teams: pd.Index, before: LastWeek | None
) -> list[BoardColumn]:
    return [
        chance_column(name, now.chances[column][teams], before.changes[column] if before else None)
        for column, name in labels.items()
    ]


def _arrows_note(before: LastWeek | None) -> str:
    if before is None:
        return ""
    return (
        f" Arrows show the change since {short_date(before.day)}; for chances, in percentage "
        "points, and only where it is more than the luck of the simulations."
    )
