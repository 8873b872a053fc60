"""Forecasts that are scored beside ours and never join the stack: the market's, and others'."""

import json
import logging
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd

from pitchcast.models.market import implied_probabilities
from pitchcast.models.outcomes import OUTCOMES, PROBABILITIES, likeliest
from pitchcast.pipeline.config.schema import Config
from pitchcast.pipeline.config.sources import MatchesSettings
from pitchcast.pipeline.errors import SettingError
from pitchcast.pipeline.execution.cache import Cache
from pitchcast.pipeline.execution.csv_text import to_csv, unescape
from pitchcast.pipeline.features.records import last_prices
from pitchcast.pipeline.features.table import opposite_columns
from pitchcast.pipeline.matches.clubs import clubs_in
from pitchcast.pipeline.matches.schema import CLOSING_ODDS, KEYS
from pitchcast.pipeline.matches.summary import describe_note
from pitchcast.pipeline.sources.assembly import assemble
from pitchcast.pipeline.sources.files import file_documents
from pitchcast.pipeline.sources.headers import column_key
from pitchcast.pipeline.sources.tabular import read_table
from pitchcast.pipeline.stacking.splits import Split

logger = logging.getLogger(__name__)

_CLUBS = ["home_team", "away_team"]
# Sources date a match differently, by a time zone or a postponement.
_DATE_TOLERANCE = pd.Timedelta(days=10)


def yardstick_predictions(
    matches: pd.DataFrame, split: Split, config: Config, cache: Cache
) -> list[pd.DataFrame]:
    """Their forecasts of our validation and test matches, in the shape of `predictions.csv`."""
    rows = split.rows[split.among("validation", "test") & split.played]
    rows = rows[[*KEYS, "split"]].assign(actual=rows["label"].map(OUTCOMES))
    own = matches.reindex(index=rows.index, columns=[*CLOSING_ODDS, *PROBABILITIES])
    market = implied_probabilities(own[CLOSING_ODDS], config.evaluate.margin)
    found = [_predictions(rows, "market", seed, market) for seed in config.all_seeds]
    joined = own[PROBABILITIES].to_numpy(float)
    found.append(_predictions(rows, "outside", config.seed, joined))
    for name, path in config.evaluate.outside.items():
        key = f"evaluate.outside.{name}"
        if name in {"ensemble", "market", *config.base_learners, *config.baselines}:
            raise SettingError(key, "a model already has this name. Choose another.")
        parts = []
        for seed, theirs in _read_forecasts(path, split.data.rules.league or "", config, cache):
            _check_spellings(theirs, matches, key)
            parts.append(
                _predictions(
                    rows,
                    name,
                    seed,
                    _aligned(theirs, rows, matches.loc[rows.index, "neutral"].to_numpy()),
                )
            )
        if len(config.leagues) == 1 and not any((p["split"] == "test").any() for p in parts):
            raise SettingError(
                key,
                f"{path} forecasts none of the test matches. It needs their dates, clubs, and "
                "p_home, p_draw and p_away that sum to 1, or odds.",
            )
        found += parts
    return [frame for frame in found if len(frame)]


def _read_forecasts(
    path: Path, league: str, config: Config, cache: Cache
) -> Iterator[tuple[int, pd.DataFrame]]:
    """The file's forecasts by seed. Only a `predictions.csv` of ours has more than one."""
    (document, *_) = documents = file_documents([str(path)], league)
    by_seed = {config.seed: documents}
    table = read_table(Path(document.name))
    ours = {column_key(name): name for name in [*KEYS, *PROBABILITIES, "model", "seed"]}
    header = [ours.get(column_key(name), name) for name in table.header]
    if len(documents) == 1 and {"model", "seed"} <= set(header):
        rows = pd.DataFrame(
            [dict(zip(header, map(unescape, row), strict=False)) for row in table.rows]
        )
        seeds = rows[rows["model"] == "ensemble"].groupby("seed")
        by_seed = {
            number: [replace(document, content=to_csv(own.filter([*KEYS, *PROBABILITIES])))]
            for number, (_, own) in enumerate(seeds, start=config.seed)
        }
    reading = config.matches.model_dump(include={"aliases", "columns", "date_order"})
    settings = MatchesSettings(**reading)
    for seed, own in by_seed.items():
        # A forecast needs no score, so no match is too old to be a fixture.
        theirs, notes = cache.call(assemble, own, settings, today=date(1850, 1, 1))
        for note in notes:
            logger.info("%s", describe_note(note))
        if "p_home" not in theirs:
            chances = last_prices(theirs, config.evaluate.margin)
            theirs = theirs.assign(**dict(zip(PROBABILITIES, chances.T, strict=True)))
        yield seed, theirs


def _check_spellings(theirs: pd.DataFrame, matches: pd.DataFrame, key: str) -> None:
    """A club of ours meets a stranger on one of its match days: the stranger is misspelt."""
    known = clubs_in(matches)
    aliases: dict[str, str] = {}
    for club, opponent in permutations(["home_team", "away_team"]):
        strangers = theirs.loc[~theirs[opponent].isin(known), ["date", club, opponent]]
        met = strangers.merge(matches[["date", club, opponent]], on=["date", club])
        aliases |= dict(zip(met[f"{opponent}_x"], met[f"{opponent}_y"], strict=True))
    if aliases:
        raise SettingError(
            key,
            "the file spells some clubs differently, so their matches would go unscored. Set "
            f"matches: {{aliases: {json.dumps(aliases, ensure_ascii=False)}}}",
        )


def _aligned(theirs: pd.DataFrame, rows: pd.DataFrame, neutral: np.ndarray) -> np.ndarray:
    """Their forecast of each row. On neutral ground they may name the other side first."""
    theirs = theirs.reindex(columns=["date", *_CLUBS, *PROBABILITIES]).sort_values("date")
    theirs = theirs.astype({"date": rows["date"].dtype})
    swapped = theirs.rename(columns=opposite_columns(theirs.columns))
    as_named, mirrored = (
        pd.merge_asof(
            rows[["date", *_CLUBS]],
            each,
            on="date",
            by=_CLUBS,
            direction="nearest",
            tolerance=_DATE_TOLERANCE,
        )[PROBABILITIES].to_numpy(float)
        for each in (theirs, swapped)
    )
    return np.where(np.isnan(as_named) & neutral[:, None], mirrored, as_named)


def _predictions(rows: pd.DataFrame, model: str, seed: int, chances: np.ndarray) -> pd.DataFrame:
    # Published probabilities are rounded.
    chances = chances / chances.sum(axis=1, keepdims=True)
    predicted = pd.Series(likeliest(chances), rows.index).map(OUTCOMES)
    columns = dict(zip(PROBABILITIES, chances.T, strict=True))
    return rows.assign(model=model, seed=seed, **columns, predicted=predicted)[predicted.notna()]
