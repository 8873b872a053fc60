"""The coverage stage: do simulated intervals of final points hold as often as they claim?"""

from functools import partial

import pandas as pd

from pitchcast.pipeline.errors import SettingError
from pitchcast.pipeline.evaluation.scores import Estimate
from pitchcast.pipeline.forecasting.season import play_out, points_of, strength_model
from pitchcast.pipeline.matches.guests import without_guests
from pitchcast.pipeline.matches.schema import KEYS
from pitchcast.pipeline.report.content import Section, Table
from pitchcast.pipeline.stages.context import Run
from pitchcast.pipeline.training.learner import Learner
from pitchcast.pipeline.training.splits import Split

_LEVELS = (0.5, 0.8, 0.9)
_SHARES_PLAYED = (0, 0.25, 0.5, 0.75)
_SIMULATIONS = 4000


def check_coverage(run: Run, split: Split) -> None:
    history = split.features.history
    own = history[history["league"] == run.league]
    unfinished = set(split.rows.loc[~split.played, "season"])
    seasons = [name for name in split.seasons("test") if name not in unfinished]
    if not seasons:
        raise SettingError("split.test", "it holds no finished season. Choose earlier ones.")
    jobs = [
        partial(
            _covered,
            strength_model(run),
            history,
            without_guests(own[own["season"] == name]),
            share,
            run.config.seed,
        )
        for name in seasons
        for share in _SHARES_PLAYED
    ]
    clubs = pd.concat(run.workers.map(jobs, "Past seasons"), ignore_index=True)
    rows = [
        {"season_played": label, "club_seasons": len(part)}
        | {f"inside_{level:.0%}": part[level].mean() for level in _LEVELS}
        | {"mean_error": part["error"].abs().mean()}
        for label, part in [("all", clubs), *clubs.groupby("played")]
    ]
    table = Table(
        "coverage",
        "How often final points fell inside the simulated intervals",
        pd.DataFrame(rows),
        "Each test season is simulated from four points in it, by the dynamic model on the "
        "matches of earlier days. The mean error is in points. Deductions and play-off clubs are "
        "left out.",
        formats={f"inside_{level:.0%}": ".1%" for level in _LEVELS} | {"mean_error": ".1f"},
        in_terminal=True,
        summary_rows=1,
    )
    # A season's clubs and starting points move together, so the season is the unit.
    widest = Estimate.of(clubs.groupby("season")[_LEVELS[-1]].mean())
    headline = (
        f"In the average season, the {_LEVELS[-1]:.0%} intervals held in {widest.text('.1%')} "
        "of cases."
    )
    run.sections.append(Section("Coverage of season odds", [table], order=10, headline=headline))


def _covered(
    learner: Learner, history: pd.DataFrame, season: pd.DataFrame, share: float, seed: int
) -> pd.DataFrame:
    day = season["date"].iloc[int(share * len(season))]
    known, to_come = season[season["date"] < day], season.loc[season["date"] >= day, KEYS]
    earlier = history[history["date"] < day]
    odds = play_out(learner, earlier, known, to_come, seasons=_SIMULATIONS, seed=seed)
    final = points_of(season).reindex(odds.clubs).to_numpy()
    table = pd.DataFrame({"error": odds.expected_points - final})
    for level in _LEVELS:
        low, high = odds.points_interval(level).T
        table[level] = (low <= final) & (final <= high)
    return table.assign(season=season["season"].iloc[0], played=f"{share:.0%}")
