"""Whether the data hold what the features ask for."""

import pandas as pd

from pitchcast.pipeline.config.features import FeatureSettings
from pitchcast.pipeline.errors import SettingError, suggestion
from pitchcast.pipeline.features.records import with_market
from pitchcast.pipeline.matches.hindsight import EARLY_ODDS, declared_columns
from pitchcast.pipeline.matches.schema import (
    CLOSING_ODDS,
    CLOSING_TOTALS_ODDS,
    GOALS,
    SIDES,
    STATISTICS,
)

_KNOWN_AFTER = {
    *GOALS,
    *CLOSING_ODDS,
    *CLOSING_TOTALS_ODDS,
    *(f"{side}_{name}" for side in SIDES for name in STATISTICS),
}


def missing_statistics(
    settings: FeatureSettings, played: pd.DataFrame, information: str
) -> list[str]:
    """The statistics that the features do without. Any is an error unless `skip_missing` is set."""
    filled = with_market(played).select_dtypes("number").dropna(axis="columns", how="all")
    held = {name[5:] for name in filled if f"away_{name[5:]}" in filled and name[:5] == "home_"}
    held.add("goals")
    skipped = []
    for part in ("last_match", "recent"):
        lacking = [name for name in getattr(settings, part) if name not in held]
        known = {*STATISTICS, "market", *held}
        for name in lacking:
            if name not in known:
                raise SettingError(
                    f"features.{part}",
                    f"the data have no numbers in home_{name} and away_{name}, or "
                    f"`information: {information}` hides them. {suggestion(name, known)}",
                )
        if lacking and not settings.skip_missing:
            raise SettingError(
                f"features.{part}",
                f"this needs {', '.join(lacking)}, but with `information: {information}` the data "
                f"have only {', '.join(sorted(held))}. Use a source that has them, set "
                "features.skip_missing=true, or run the quickstart, which needs only scores.",
            )
        skipped += lacking
    return list(dict.fromkeys(skipped))


def check_known_before(settings: FeatureSettings, matches: pd.DataFrame, information: str) -> None:
    """Refuse a column that is absent, or that we know to be settled only during the match."""
    key = "features.known_before"
    for name in settings.known_before:
        columns = declared_columns(matches.select_dtypes("number"), name)
        if _KNOWN_AFTER.intersection([name, *columns]):
            raise SettingError(
                key,
                f"{name} is not known before kick-off, so a forecast cannot use it. To use "
                "earlier matches' values, see features.last_match and features.recent.",
            )
        if name in EARLY_ODDS and information != "odds":
            raise SettingError(key, f"a fixture's own {name} needs `information: odds`.")
        if not columns:
            raise SettingError(key, f"the data have no column of numbers named '{name}'.")
