"""The running season: its rules, its listed fixtures, and the pairings that no list holds."""

from dataclasses import dataclass, field, replace
from datetime import date

import numpy as np
import pandas as pd

from pitchcast.pipeline.config.base import start_year
from pitchcast.pipeline.config.schema import Config
from pitchcast.pipeline.errors import NothingToForecastError, SettingError
from pitchcast.pipeline.forecasting.formats import (
    UnknownFormatError,
    matches_in_stages,
    settle_format,
)
from pitchcast.pipeline.forecasting.suppositions import Suppositions
from pitchcast.pipeline.matches.clubs import clubs_in, name_key
from pitchcast.pipeline.matches.competitions.layout import SeasonLayout
from pitchcast.pipeline.matches.competitions.progress import Pairing, Progress
from pitchcast.pipeline.matches.competitions.rules import (
    Rules,
    own_entries,
    rules_of,
    with_settings,
)
from pitchcast.pipeline.matches.guests import without_guests
from pitchcast.pipeline.matches.leagues import CUPS, league_code
from pitchcast.pipeline.matches.schema import GOALS, is_played

_LONGEST_BREAK = pd.Timedelta(days=60)
_PLAY_OFFS_BEGIN = pd.Timedelta(days=14)
"""League files leave play-offs out, so after this long they are taken to have been played."""


@dataclass(frozen=True)
class Schedule:
    """One season of one competition, as far as it is known."""

    league: str
    """The competition, as the match table names it."""
    label: str
    """The season's name."""
    rules: Rules
    matches: pd.DataFrame
    """The match table with the added pairings, which are dated on the first day to come."""
    season: pd.DataFrame
    """The season's rows of `matches`, in order of play, with the `stage` of each."""
    undated: pd.Index
    """The added rows."""
    layout: SeasonLayout | None = None
    """None where the rest of the season is not known in full."""
    doubt: str = ""
    """Why it is not."""
    unlinked: list[str] = field(default_factory=list)
    """In a tournament, the teams that are rated on cup matches alone, if others are not."""
    notes: list[str] = field(default_factory=list)
    """What readers of the forecasts must be told."""
    deductions: pd.DataFrame = field(default_factory=pd.DataFrame)
    """`team`, `points`, `date` and `unverified`."""
    supposed: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The goals of the what-ifs, on the index of their fixtures."""

    def progress(self) -> Progress:
        """The season followed through its format, with the what-ifs as results."""
        assert self.layout
        season = self.season.copy()
        season.loc[self.supposed.index, GOALS] = self.supposed
        return Progress(self.layout, season, points_taken(self.deductions, self.layout))


def running_season(
    matches: pd.DataFrame, league: str, config: Config, *, today: date, backdated: bool = False
) -> Schedule:
    """The season to forecast. With `backdated`, fixtures that were not yet drawn are hidden.

    Raises `NothingToForecastError` if a league's season is over. A finished tournament is returned.
    """
    settings = config.season
    league = _as_in_data(settings.competition, matches) if settings.competition else league
    own = matches[matches["league"] == league]
    label = _label(own, matches, settings.name)
    rules = with_settings(rules_of(league, label, today, config.competitions), settings)
    known = {*clubs_in(matches[is_played(matches)])}
    if not known or not (is_played(own).any() or rules.stages):
        raise NothingToForecastError(
            f"The data hold no {league} result before {today} to learn from. "
            "Add earlier seasons with --matches."
        )
    season, earlier = own[own["season"] == label], own[own["season"] < label]
    previous = without_guests(earlier[earlier["season"] == earlier["season"].max()])
    after_results = matches.loc[is_played(matches), "date"].max() + pd.Timedelta(days=1)
    first_day = max(pd.Timestamp(day) for day in (today, rules.starts, after_results) if day)

    notes: list[str] = []
    if (
        config.competitions
        and len(config.leagues) == 1
        and not own_entries(league, config.competitions)
    ):
        notes.append(
            f"The config has rules for {', '.join(config.competitions)}, but not {league}."
        )
    try:
        rules, layout = settle_format(rules, season, previous, known, config, notes)
        listed = season[season[["home_team", "away_team"]].isin(layout.teams).all(axis=1)]
        suppositions = Suppositions(
            layout.teams, label, config.matches.aliases, is_shared=len(config.leagues) > 1
        )
        deductions = suppositions.deductions(rules, settings)
        progress = Progress(
            layout, listed, points_taken(deductions, layout), hide_undrawn=backdated
        )
        kept = matches_in_stages(listed, progress, notes, backdated=backdated)
    except UnknownFormatError as error:
        season = without_guests(season).assign(stage="")
        if is_played(season).all():
            raise NothingToForecastError(f"{league} {label}: {error}") from None
        table, season, undated = _completed(matches, league, label, season, [], first_day)
        return Schedule(league, label, rules, table, season, undated, None, str(error), notes=notes)

    missing = _still_to_play(layout, progress, kept, first_day, f"{league} {label}", notes)
    guests = sorted({*clubs_in(season)} - {*layout.teams})
    table, season, undated = _completed(matches, league, label, kept, missing, first_day)
    supposed = suppositions.results(season, settings)
    names = {
        "Left out, with too few matches to belong to the league": guests,
        "Rated as newcomers, with no result in the data": sorted({*layout.teams} - known),
        f"Named under `season`, but not in {league}": suppositions.elsewhere,
        "Ended level, and the data do not say who went through": list(
            map(" v ".join, progress.unsettled)
        ),
    }
    notes += [f"{what}: {', '.join(each)}." for what, each in names.items() if each]
    linked = clubs_in(matches[is_played(matches) & ~matches["league"].isin([league, *CUPS])])
    unlinked = sorted({*layout.teams} - {*linked}) if layout.is_tournament and linked else []
    schedule = Schedule(league, label, rules, table, season, undated, layout, notes=notes)
    return replace(schedule, unlinked=unlinked, deductions=deductions, supposed=supposed)


def _still_to_play(
    layout: SeasonLayout,
    progress: Progress,
    season: pd.DataFrame,
    first_day: pd.Timestamp,
    name: str,
    notes: list[str],
) -> list[Pairing]:
    """The pairings to add to the listed `season`."""
    missing, last = progress.missing, season.loc[is_played(season), "date"].max()
    if not layout.is_tournament:
        if first_day - last > _PLAY_OFFS_BEGIN:
            missing = [pairing for pairing in missing if pairing.stage not in progress.rounds]
        if not missing and is_played(season).all():
            raise NothingToForecastError(
                f"{name} ended on {last:%Y-%m-%d}, and the data hold no later fixture. Add the "
                "new season's fixture list, or forecast from an earlier day with --as-of."
            )
    if missing and first_day - last > _LONGEST_BREAK:
        notes.append(
            f"The last result of {name} is {(first_day - last).days} days old, so the pairings "
            "that are left may have been played. Bring the data up to date."
        )
    return missing


def _as_in_data(competition: str, matches: pd.DataFrame) -> str:
    names = {name_key(name): name for name in matches["league"].unique()}
    return names.get(name_key(league_code(competition)), league_code(competition))


def _label(own: pd.DataFrame, matches: pd.DataFrame, wanted: str | None) -> str:
    seasons = {str(name): rows for name, rows in own.groupby("season")}
    if wanted:
        if ".." in wanted:
            raise SettingError("season.name", f"found {wanted}, but expected one season.")
        alike = [name for name in seasons if start_year(name) == start_year(wanted)]
        return wanted if wanted in alike or not alike else alike[-1]
    unfinished = (n for n, rows in seasons.items() if not is_played(without_guests(rows)).all())
    return next(unfinished, max(seasons, default=matches["season"].max()))


def points_taken(deductions: pd.DataFrame, layout: SeasonLayout) -> np.ndarray:
    """The points taken from each of the layout's teams."""
    totals = deductions.groupby("team")["points"].sum()
    return totals.reindex(layout.teams, fill_value=0).to_numpy(np.float32)


def _completed(
    matches: pd.DataFrame,
    league: str,
    label: str,
    season: pd.DataFrame,
    missing: list[Pairing],
    day: pd.Timestamp,
) -> tuple[pd.DataFrame, pd.DataFrame, pd.Index]:
    """The match table with the `missing` pairings, the season's rows of it, and the added ones."""
    added = pd.DataFrame(missing, columns=Pairing._fields).assign(
        league=league, season=label, date=day
    )
    added.index = matches.index.max() + 1 + added.index
    added = added.reindex(columns=[*matches.columns, "stage"])
    flags = dict.fromkeys(matches.select_dtypes(bool), False)
    added = added.fillna(flags).astype(matches.dtypes)
    # Any other fixture is not to be forecast, and a later season's would make that the test.
    is_other = ~is_played(matches) | ((matches["league"] == league) & (matches["season"] > label))
    others = matches.index[is_other].difference(season.index)
    table = pd.concat([matches.drop(others), added[matches.columns]])
    table = table.sort_values(["date", "home_team"], kind="stable")
    renumbered = pd.Series(np.arange(len(table)), table.index)
    season = pd.concat([season, added]).rename(index=renumbered)
    return table.reset_index(drop=True), season, pd.Index(renumbered[added.index].to_numpy())
