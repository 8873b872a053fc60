"""`pitchcast predict`: one fixture, from data that are already here."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from itertools import permutations
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pitchcast.pipeline.config.loading import ConfigSource, Overrides, Paths, load_config
from pitchcast.pipeline.config.players import Absence
from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.execution.csv_text import to_csv
from pitchcast.pipeline.execution.output import OutputFolder
from pitchcast.pipeline.execution.workers import Workers
from pitchcast.pipeline.forecasting.one_match import MatchForecast
from pitchcast.pipeline.matches.clubs import clubs_in
from pitchcast.pipeline.matches.guests import without_guests
from pitchcast.pipeline.matches.hindsight import fixture_columns
from pitchcast.pipeline.matches.links import CUP_TIE
from pitchcast.pipeline.matches.schema import ODDS, is_played
from pitchcast.pipeline.report.forecast.words import adjustment_note
from pitchcast.pipeline.runner.locating import Meeting, locate
from pitchcast.pipeline.runner.session import (
    fitted,
    fitting_stages,
    parse_day,
    prepared,
    started,
    with_players,
)
from pitchcast.pipeline.stacking.catalogue import BUILT_INS
from pitchcast.pipeline.stages.context import Run

if TYPE_CHECKING:
    from pitchcast.pipeline.features.team_news_table import PlayerNews
    from pitchcast.pipeline.stacking.stack import Stack

_CLUBS = ["home_team", "away_team"]
_MOST_CLUBS_PAIRED = 30
_MATCHES_WORTH_WORKERS = 8000
"""On fewer, and without a network, the fits take less time than starting workers would."""


def predict_match(
    home: str,
    away: str,
    *,
    day: str | None = None,
    neutral: bool = False,
    absent: Sequence[str] = (),
    config: ConfigSource = "forecast",
    matches: Paths = (),
    overrides: Overrides = (),
    as_of: str | None = None,
    out: Path | None = None,
) -> MatchForecast:
    """Forecast one fixture with the config's stack. Nothing is downloaded."""
    loaded = load_config(config, overrides=overrides, matches=matches, offline=True)
    if not loaded.config.base_learners:
        raise InputError(f"--config {config} has no base_learners. Choose one such as forecast.")
    if absent and loaded.config.news_level == "none":
        raise InputError(
            "--absent needs a players table, and a team_news other than none. Add --set "
            "players.files=[FILE], or use a config that has players."
        )
    if out and (out / "run.json").exists():
        raise InputError(f"--out: {out} holds the output of a run. Choose another folder.")
    source = ["international" if "international" in loaded.config.matches.source else "local"]
    local = loaded.config.matches.model_copy(update={"source": source})
    stages = ["matches", *fitting_stages(loaded.config)]
    changes = {"matches": local, "stages": stages}
    loaded = replace(loaded, config=loaded.config.model_copy(update=changes))
    match_day = parse_day(day, "--date") if day else None
    cutoff = parse_day(as_of, "--as-of") if as_of else None
    if match_day and match_day <= (cutoff or date.today()):
        # A forecast may not see its own day or later.
        cutoff = match_day
    with started(loaded, cutoff) as run:
        meeting = locate(run, home, away)
        run, table, league = meeting.run, meeting.matches, meeting.competition
        home, away = meeting.home, meeting.away
        season, notes = _running_season(meeting)
        after_results = table.loc[is_played(table), "date"].max() + pd.Timedelta(days=1)
        first_day = max(pd.Timestamp(run.today), after_results)
        fixtures = _pairings(run, season, [home, away], match_day, first_day)
        fixtures = fixtures.assign(league=league, neutral=fixtures["neutral"].eq(True) | neutral)
        news = None
        if run.config.news_level != "none":
            fixtures = fixtures[(fixtures["home_team"] == home) & (fixtures["away_team"] == away)]
            news, fixtures = _team_news(run, table, fixtures, absent)
            table = table.join(news.fixtures.columns)
        prices, views, grids, cautions = _forecast(run, table, fixtures, news)
    is_asked = (prices["home_team"] == home) & (prices["away_team"] == away)
    chosen = prices[is_asked]
    notes += [adjustment_note(each) for each in run.config.adjustments if each.team in {home, away}]
    if out:
        OutputFolder(out).replace({"forecast.csv": to_csv(chosen)})
    is_neutral = bool(fixtures.loc[chosen.index[0], "neutral"])
    members, scores = views.loc[chosen.index], grids[is_asked][0]
    return MatchForecast(chosen.iloc[0], members, is_neutral, notes + cautions, scores)


def _running_season(meeting: Meeting) -> tuple[pd.DataFrame, list[str]]:
    """The latest season of the sides' league, or nothing for a cup tie, and notes on the data."""
    table, league = meeting.matches, meeting.competition
    own = table if league == CUP_TIE else table[table["league"] == league]
    kind = "" if league == CUP_TIE else f"{league} "
    if not is_played(own).any():
        raise InputError(f"The data hold no {kind}result before {meeting.run.today}.")
    last_result = own.loc[is_played(own), "date"].max()
    notes = [f"Data: {meeting.origin}, with {kind}results up to {last_result.date()}."]
    if league == CUP_TIE:
        return own.iloc[:0], [*notes, "The sides share no league, so this is taken for a cup tie."]
    season = without_guests(own[own["season"] == own["season"].iloc[-1]])
    for club in sorted({meeting.home, meeting.away} - set(clubs_in(season))):
        notes.append(f"{club} is not in {league} in {season['season'].iloc[0]}.")
    return season, notes


def _pairings(
    run: Run, season: pd.DataFrame, asked: list[str], day: date | None, first_day: pd.Timestamp
) -> pd.DataFrame:
    """A whole league costs little more than one fixture, and puts later answers in the cache."""
    clubs = sorted({*clubs_in(season), *asked})
    pairs = permutations(clubs if len(clubs) <= _MOST_CLUBS_PAIRED else sorted(asked), 2)
    # The odds are listed to be shown. The stack sees them only if its `information` allows.
    known = fixture_columns(season, "odds", run.config.features.known_before)
    listed = season.loc[season["date"] >= first_day, known].drop(columns="season")
    if day:
        listed = listed[listed["date"] == pd.Timestamp(day)]
    pairings = pd.DataFrame(pairs, columns=_CLUBS)
    pairings = pairings.merge(listed.drop_duplicates(_CLUBS), on=_CLUBS, how="left")
    return pairings.fillna({"date": pd.Timestamp(day or first_day)})


def _team_news(
    run: Run, table: pd.DataFrame, fixture: pd.DataFrame, absent: Sequence[str]
) -> tuple["PlayerNews", pd.DataFrame]:
    """The news of `table` and the one `fixture`, and that fixture with its `news_` columns."""
    from pitchcast.pipeline.sources.players.names import absent_rows

    # Whatever else the list has for these clubs on that day makes way.
    keys = fixture[["league", "date", *_CLUBS]]
    is_involved = table[_CLUBS].isin(keys[_CLUBS].iloc[0].tolist()).any(axis=1)
    clashes = is_involved & (table["date"] == keys["date"].iloc[0])
    listed = pd.concat([table[~clashes], keys.set_axis([len(table)])])
    news = with_players(run, listed)[1].by_stage["players"]
    if absent:
        try:
            typed = absent_rows(
                [Absence(name=name) for name in absent], news.data.table, listed.tail(1)
            )
        except InputError as error:
            raise InputError(f"--absent: {error}") from error
        news = replace(news, absent=pd.concat([news.absent, typed]))
    return news, fixture.assign(**news.fixtures.columns.iloc[-1])


def _forecast(
    run: Run, table: pd.DataFrame, fixtures: pd.DataFrame, news: "PlayerNews | None"
) -> tuple[pd.DataFrame, pd.DataFrame, np.ndarray, list[str]]:
    config = run.config
    learners = [*config.base_learners.items(), *config.meta_candidates.items()]
    models = [name if each.model is None else each.model for name, each in learners]
    models += [config.meta_learner.model, *config.features.ratings.values()]
    # Built-ins are covered by the cache's own key, and loading them would double the wait.
    if config.features.custom or not all(isinstance(m, str) and m in BUILT_INS for m in models):
        run = prepared(run)

    def compute() -> tuple[pd.DataFrame, pd.DataFrame, np.ndarray, list[str]]:
        from pitchcast.pipeline.forecasting.markets import member_views, priced, score_grid
        from pitchcast.pipeline.forecasting.team_news import describe_news
        from pitchcast.pipeline.stacking.score_grids import margin_changes
        from pitchcast.pipeline.stacking.stack import MissingMemberWarning, StaleResultsWarning
        from pitchcast.pipeline.stages.features import data_rules

        ready = run if run.resolved else prepared(run)
        stack = _stack(ready, table, fixtures)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", MissingMemberWarning)
            # The first note gives the age of the results.
            warnings.simplefilter("ignore", StaleResultsWarning)
            forecasts = stack.predict(fixtures)
            texts = {"team_news": describe_news(news, fixtures, stack.forecast)} if news else {}
        cautions = [str(each.message) for each in caught if each.category is MissingMemberWarning]
        played = data_rules(ready).own(table[is_played(table)])
        forecasts["adjustment"] = margin_changes(config.plain_adjustments, forecasts)
        return (
            priced(forecasts, played).join(fixtures.reindex(columns=ODDS)).assign(**texts),
            member_views(forecasts),
            score_grid(forecasts, played).probabilities,
            list(dict.fromkeys(cautions)),
        )

    identity = predict_match, config, run.resolved, run.league, table, fixtures, news
    return run.cache.remember(identity, compute)


def _stack(run: Run, table: pd.DataFrame, fixtures: pd.DataFrame) -> "Stack":
    """The config's stack. Validation seasons are only scored if a choice depends on them."""
    from pitchcast.pipeline.stacking.stack import Stack
    from pitchcast.pipeline.stacking.typed_fixtures import FixtureReader
    from pitchcast.pipeline.stages.features import data_rules

    rules, aliases = data_rules(run), run.config.matches.aliases
    if not run.lineup.has_choices:
        blueprint = run.lineup.blueprint(rules, run.config.seed)
        roles = {each.can.role for each in [*blueprint.members.values(), blueprint.meta]}
        is_quick = "network" not in roles and len(table) < _MATCHES_WORTH_WORKERS
        workers = Workers(run.cache) if is_quick and not run.config.cluster else run.workers
        return Stack.from_blueprint(blueprint, table, aliases, run=workers.map)
    # With the fixture listed, its season is the test, as in a forecast of it.
    asked = FixtureReader(table, rules, aliases).read(fixtures.head(1), default_day=None)
    listed = pd.concat([table, asked]).sort_values("date", kind="stable", ignore_index=True)
    return fitted(run, listed)["stack"].stack
