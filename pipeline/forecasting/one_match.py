"""`pitchcast predict`: one fixture, from data that are already here."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from itertools import permutations
from pathlib import Path
from typing import Any

import pandas as pd

from pitchcast.pipeline.config.loading import Overrides, Paths, load_config
from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.execution.csv_text import to_csv
from pitchcast.pipeline.execution.output import OutputFolder
from pitchcast.pipeline.forecasting.typed_fixtures import clubs_in
from pitchcast.pipeline.matches.clubs import find_club
from pitchcast.pipeline.matches.guests import without_guests
from pitchcast.pipeline.matches.schema import ODDS, is_played
from pitchcast.pipeline.report.content import Table
from pitchcast.pipeline.runner import country_of, parse_day, prepare, read_matches, started
from pitchcast.pipeline.stages.chain import run_stages
from pitchcast.pipeline.stages.context import Run
from pitchcast.pipeline.training.catalogue import BUILT_INS

_FITTING = ("features", "split", "tune", "stack")


def predict_match(
    home: str,
    away: str,
    *,
    day: str | None,
    config: str,
    matches: Paths,
    overrides: Overrides,
    as_of: str | None,
    out: Path | None,
) -> Iterator[str | Table]:
    """The answer, a part at a time. The first says which data it rests on."""
    loaded = load_config(config, overrides=overrides, matches=matches, offline=True)
    if not loaded.config.base_learners:
        raise InputError(f"--config {config} has no base_learners. Choose one such as forecast.")
    if out and (out / "run.json").exists():
        raise InputError(f"--out: {out} holds the output of a run. Choose another folder.")
    local = loaded.config.matches.model_copy(update={"source": ["local"]})
    loaded = replace(loaded, config=loaded.config.model_copy(update={"matches": local}))
    match_day = parse_day(day, "--date") if day else None
    cutoff = parse_day(as_of, "--as-of") if as_of else None
    if match_day and match_day <= (cutoff or date.today()):
        # A forecast may not see its own day or later.
        cutoff = match_day
    with started(loaded, cutoff) as run:
        table = read_matches(run)
        home, away = (find_club(name, clubs_in(table), local.aliases) for name in (home, away))
        if home == away:
            raise InputError(f"{home} cannot play itself. Name two different clubs.")
        run.league = _league_of(home, away, table, run.config.leagues)
        table = country_of(table, run.league)
        own = table[table["league"] == run.league]
        if not is_played(own).any():
            raise InputError(f"The data hold no {run.league} result before {run.today}.")
        last_result = own.loc[is_played(own), "date"].max()
        yield f"Data: {run.facts['source']}, with {run.league} results up to {last_result.date()}."
        season = without_guests(own[own["season"] == own["season"].iloc[-1]])
        for club in sorted({home, away} - set(clubs_in(season))):
            yield f"{club} is not in {run.league} in {season['season'].iloc[0]}."
        first_day = max(pd.Timestamp(run.today), last_result + pd.Timedelta(days=1))
        fixtures = _all_pairings(season, {home, away}, match_day, first_day)
        prices, views = _forecast(run, table, fixtures)
    chosen = (prices["home_team"] == home) & (prices["away_team"] == away)
    yield from _describe(prices[chosen].iloc[0], views.loc[prices.index[chosen]])
    if out:
        OutputFolder(out).replace({"forecast.csv": to_csv(prices[chosen])})


def _league_of(home: str, away: str, table: pd.DataFrame, leagues: list[str]) -> str:
    """Of the config's leagues, the one in which either club has most recently been listed."""
    own = table[table["league"].isin(leagues)]
    theirs = own[own["home_team"].isin([home, away]) | own["away_team"].isin([home, away])]
    if theirs.empty:
        raise InputError(
            f"Neither {home} nor {away} has played in {', '.join(leagues)}. "
            "Choose their division with --set league=CODE."
        )
    return theirs["league"].iloc[-1]


def _all_pairings(
    season: pd.DataFrame, asked: set[str], day: date | None, first_day: pd.Timestamp
) -> pd.DataFrame:
    """They cost little more than one, and then any next question is answered from the cache."""
    clubs = ["home_team", "away_team"]
    pairings = pd.DataFrame(permutations(sorted({*clubs_in(season), *asked}), 2), columns=clubs)
    listed = season[season["date"] >= first_day].reindex(columns=[*clubs, "date", *ODDS])
    if day:
        listed = listed[listed["date"] == pd.Timestamp(day)]
    pairings = pairings.merge(listed.drop_duplicates(clubs), on=clubs, how="left")
    return pairings.fillna({"date": pd.Timestamp(day or first_day)})


def _forecast(
    run: Run, table: pd.DataFrame, fixtures: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    config = run.config
    entries = [
        *config.base_learners.items(),
        *config.meta_candidates.items(),
        ("", config.meta_learner),
    ]
    # Built-ins are covered by the cache's own key, and loading them would double the wait.
    is_built_in = all((each.model or name) in BUILT_INS for name, each in entries)
    if not is_built_in:
        prepare(run)

    def compute() -> tuple[pd.DataFrame, pd.DataFrame]:
        from pitchcast.pipeline.forecasting.markets import member_views, priced

        prepare(run)
        products: dict[str, Any] = {"matches": table}
        run_stages(run, _FITTING, products)
        forecasts = products["stack"].stack.predict(fixtures)
        played = table[(table["league"] == run.league) & is_played(table)]
        return priced(forecasts, played), member_views(forecasts)

    return run.cache.remember(
        (predict_match, config, run.lineup, run.league, table, fixtures), compute
    )


def _describe(row: pd.Series, views: pd.DataFrame) -> Iterator[str | Table]:
    names = {"home": f"{row['home_team']} win", "draw": "Draw", "away": f"{row['away_team']} win"}
    outcomes = pd.DataFrame(
        {"outcome": label, "probability": row[f"p_{name}"], "fair_odds": row[f"fair_{name}"]}
        for name, label in names.items()
    )
    title = f"{row['home_team']} v {row['away_team']}, {row['date']:%Y-%m-%d}"
    yield Table("outcomes", title, outcomes, formats={"probability": ".1%", "fair_odds": ".2f"})
    yield (
        f"\nExpected goals: {row['home_expected_goals']:.2f} to {row['away_expected_goals']:.2f}"
        f"\nLikely scores:  {row['likely_scores']}"
        f"\nOver 2.5 goals: {row['p_over_2_5']:.1%}"
        f"\nBoth score:     {row['p_both_score']:.1%}"
        f"\nDrivers:        {row['drivers']}"
    )
    members = views.loc[:, "member":]
    yield Table("members", "The members' views", members, formats=dict.fromkeys(members, ".1%"))
