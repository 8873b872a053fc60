"""A season's format: its rules, checked against its matches and completed from them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pitchcast.models.competition import Knockout
from pitchcast.pipeline.config.competitions import StageRules
from pitchcast.pipeline.config.schema import Config
from pitchcast.pipeline.errors import SettingError
from pitchcast.pipeline.forecasting import entrants
from pitchcast.pipeline.matches.clubs import clubs_in
from pitchcast.pipeline.matches.competitions.layout import SeasonLayout, lay_out, named_teams
from pitchcast.pipeline.matches.competitions.progress import Progress
from pitchcast.pipeline.matches.competitions.rules import Rules, with_settings
from pitchcast.pipeline.matches.guests import without_guests
from pitchcast.pipeline.matches.schema import is_played

_SAY_THE_FORMAT = (
    "Describe it under `competitions`, or set season.rounds to play a plain round robin."
)


class UnknownFormatError(Exception):
    """The rest of the season cannot be told from its rules and matches."""


def settle_format(
    rules: Rules,
    season: pd.DataFrame,
    previous: pd.DataFrame,
    known: set[str],
    config: Config,
    notes: list[str],
) -> tuple[Rules, SeasonLayout]:
    """The rules with what the matches add to them, and their layout."""
    if rules.stages == {}:
        raise UnknownFormatError(f"its format is not one of the shipped ones. {_SAY_THE_FORMAT}")
    rules = replace(rules, stages=_with_groups(rules, season) or None)
    if names := named_teams(rules):
        teams = entrants.spelt_as_in_data(names, season, known, config.matches.aliases)
        return rules, lay_out(rules, teams)

    clubs = entrants.league_members(season, previous, known)
    if len(season) < len(clubs) < max(len(clubs_in(previous)), 4) or not clubs:
        raise UnknownFormatError(
            f"only {len(clubs)} clubs have appeared so far, so the rest of the season is unknown. "
            "Add a fixture list with --matches."
        )
    if not rules.stages:
        meetings = entrants.meetings_shown(without_guests(season), previous)
        if not meetings:
            raise UnknownFormatError(f"its matches show no round robin. {_SAY_THE_FORMAT}")
        stages = {"league": StageRules(meetings=meetings)}
        rules = replace(rules, stages=stages, unverified=rules.unverified | {"stages.league"})
    try:
        return rules, lay_out(rules, dict(zip(clubs, clubs, strict=True)))
    except SettingError as error:
        if error.key in rules.keys.values():
            raise
    notes.append(
        f"Its {len(clubs)} teams do not fit {rules.name}'s shipped rules, which are not used."
    )
    return settle_format(
        with_settings(Rules(rules.name), config.season), season, previous, known, config, notes
    )


def _with_groups(rules: Rules, season: pd.DataFrame) -> dict[str, StageRules]:
    """The stages, with groups that are only counted filled in from the matches."""
    stages = dict(rules.stages or {})
    for name, stage in stages.items():
        if isinstance(stage.groups, int) and (groups := entrants.groups_in(season, stage.groups)):
            stages[name] = stage.model_copy(update={"groups": groups})
    return stages


def matches_in_stages(
    listed: pd.DataFrame, progress: Progress, notes: list[str], *, backdated: bool
) -> pd.DataFrame:
    """The matches that have a place in the format, with their `stage` and known winners."""
    winners = np.full(len(listed), None)
    for step in progress.plan.steps:
        for tie in step.ties if isinstance(step, Knockout) else ():
            if tie.winner >= 0:
                is_home = progress.plan.matches.teams[tie.rows[-1], 0] == tie.winner
                winners[tie.rows[-1]] = "home" if is_home else "away"
    listed = listed.assign(stage=progress.stages, shootout_winner=winners)
    kept = listed[listed["stage"] != ""]

    first = progress.plan.steps[0]
    if wanted := getattr(first, "matches", 0):
        games = kept.loc[kept["stage"] == first.stage, ["home_team", "away_team"]]
        if games.size < wanted * len(first.entrants):
            raise UnknownFormatError(
                f"each team plays {wanted} matches, and not all are listed. Add a fixture list."
            )
    # A later stage's fixtures are hidden from a backdated run, which is no fault of the data.
    is_hidden = ~is_played(listed) & backdated & (len(progress.plan.steps) > 1)
    strays = listed[(listed["stage"] == "") & ~is_hidden]
    if len(strays) > max(0.1 * len(listed), 3):
        raise UnknownFormatError(
            f"{len(strays)} of its matches have no place in its format. {_SAY_THE_FORMAT}"
        )
    strays = strays[is_played(strays) | (not backdated)]
    if len(strays):
        pairs = ", ".join(strays["home_team"] + " v " + strays["away_team"])
        notes.append(f"Left out, with no place in the format: {pairs}.")
    return kept
