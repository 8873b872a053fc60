"""Signs that a file does not mean what it was read as."""

import numpy as np
import pandas as pd

from pitchcast.pipeline.matches.findings import Findings
from pitchcast.pipeline.matches.leagues import LEAGUES
from pitchcast.pipeline.matches.schema import is_played

# About one match in twelve is goalless, so six in a row happen once in three million.
_GOALLESS_RUN = 6
_FEWEST_MIRRORED = 4
_LONGEST_SEASON = 60
"""More matches than any club plays in one league's season."""


def check_reading(matches: pd.DataFrame, findings: Findings) -> None:
    """Refuse what cannot be football. `matches` have been joined, and still name their files."""
    if len(matches) < _FEWEST_MIRRORED:
        return
    home, away = np.split(
        pd.factorize(pd.concat([matches["home_team"], matches["away_team"]]))[0], 2
    )
    days = matches["date"].to_numpy("datetime64[D]").astype(int)
    league, source = pd.factorize(matches["league"])[0], matches["source"].to_numpy()
    _refuse_mirrored(matches, home, away, days, findings)
    _refuse_goalless_ending(
        matches, days, pd.factorize(source * len(matches) + league)[0], findings
    )
    season = pd.factorize(pd.factorize(matches["season"])[0] * len(matches) + league)[0]
    _check_season_lengths(matches, season, home, away, findings)


def _refuse_mirrored(
    matches: pd.DataFrame, home: np.ndarray, away: np.ndarray, days: np.ndarray, findings: Findings
) -> None:
    clubs = max(home.max(), away.max()) + 1
    listed, turned = (
        (days * clubs + one) * clubs + other for one, other in ((home, away), (away, home))
    )
    # Fixtures may be asked about both ways round.
    mirrored = pd.Index(turned).isin(listed) & is_played(matches).to_numpy()
    source = matches["source"].to_numpy()
    counts = np.bincount(source, mirrored)
    for number in np.flatnonzero((counts >= _FEWEST_MIRRORED) & (2 * counts > np.bincount(source))):
        row = matches[mirrored & (source == number)].iloc[0]
        findings.refuse(
            f"{row['file']} lists its matches twice, once each way round, as {row['home_team']} v "
            f"{row['away_team']} in row {row['row']}. If it has a row for each team, name the "
            "column that says Home or Away too: "
            "matches: {columns: {team: YOUR NAME, opponent: YOUR NAME, venue: YOUR NAME}}"
        )


def _refuse_goalless_ending(
    matches: pd.DataFrame, days: np.ndarray, part: np.ndarray, findings: Findings
) -> None:
    goals = matches["home_goals"].to_numpy() + matches["away_goals"].to_numpy()
    last_goal = np.full(part.max() + 1, days.min() - 1)
    np.maximum.at(last_goal, part[goals > 0], days[goals > 0])
    late = (goals == 0) & (days > last_goal[part])
    for number in np.flatnonzero(np.bincount(part, late) >= _GOALLESS_RUN):
        run = matches[late & (part == number)].sort_values(["date", "row"])
        row = run.iloc[0]
        findings.refuse(
            f"{row['file']}: the last {len(run)} results, from {row['date']:%Y-%m-%d} (row "
            f"{row['row']}), are all 0-0, so they were probably not played. Empty their goals, or "
            "name the column that says which are finished: matches: {columns: {status: YOUR NAME}}"
        )


def _check_season_lengths(
    matches: pd.DataFrame,
    season: np.ndarray,
    home: np.ndarray,
    away: np.ndarray,
    findings: Findings,
) -> None:
    width = max(home.max(), away.max()) + 1
    entries = pd.unique(np.concatenate([season * width + home, season * width + away]))
    clubs = np.bincount(entries // width)
    each = 2 * np.bincount(season) / clubs
    for number in np.flatnonzero(each > np.maximum(_LONGEST_SEASON, 3 * (clubs - 1))):
        row = matches[season == number].iloc[0]
        case = (
            f"{row['league']} {row['season']} has {each[number]:.0f} matches for each of its "
            f"{clubs[number]} clubs ({row['file']})"
        )
        if row["league"] in LEAGUES:
            findings.problem(
                "A season has far more matches than its league plays. Look for matches that are "
                "listed twice, and name the columns that tell leagues and seasons apart: "
                "matches: {columns: {league: YOUR NAME, season: YOUR NAME}}",
                [case],
            )
        else:
            findings.note("warning", "seasons with more matches than a football league", [case])
