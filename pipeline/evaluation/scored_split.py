"""The split that a run scores, checked against what its config asks for."""

from pitchcast.pipeline.config.base import SeasonSpan
from pitchcast.pipeline.errors import SettingError
from pitchcast.pipeline.stacking.data import StackData
from pitchcast.pipeline.stacking.samples import FEWEST_ROWS
from pitchcast.pipeline.stacking.splits import SPLITS, Split


def scored_split(data: StackData) -> Split:
    """The test is the seasons of `split.test`, or else the latest."""
    settings, seasons = data.rules.folds, sorted(data.rows["period"].unique())
    chosen = {}
    for name in SPLITS:
        if text := getattr(settings, name):
            chosen[name] = [season for season in seasons if season in SeasonSpan.parse(text)]
            if not chosen[name]:
                held = f"{seasons[0]} to {seasons[-1]}" if seasons else "no season"
                raise SettingError(
                    f"split.{name}",
                    f"no match falls in {text}. The data hold {held}: choose seasons among "
                    "those, or widen matches.seasons.",
                )
    if "test" not in chosen and any(seasons[-1] in each for each in chosen.values()):
        raise _too_small("test", 0, 1, seasons)
    in_test = data.rows["period"].isin(chosen.get("test", seasons[-1:]))
    split = Split.of(data, data.rows.loc[in_test, "year"].unique().tolist(), whole_validation=True)
    # Walking forward copes with a short past: members abstain until they have enough of it.
    fewest = FEWEST_ROWS if settings.refit == "never" else 0
    for name in SPLITS:
        rows = split.among(name) if name == "test" else split.among(name) & split.played
        if rows.sum() < (needed := 1 if name == "test" else fewest):
            raise _too_small(name, rows.sum(), needed, seasons)
    _check_gaps(split)
    return split


def _too_small(name: str, rows: int, needed: int, seasons: list[str]) -> SettingError:
    return SettingError(
        f"split.{name}",
        f"it has {rows} usable matches, and needs at least {needed}. The data hold "
        f"{', '.join(seasons)}: give it more seasons, or add data.",
    )


def _check_gaps(split: Split) -> None:
    """Refuse a feature that most matches of a season lack. Smaller gaps are filled."""
    data = split.data
    if data.rules.features.skip_missing:
        return
    usable = data.features.has_history & split.played
    gaps = data.table[usable].isna().groupby(data.rows["period"][usable]).mean() > 0.5
    # Ratings and a user's own function may have nothing to say yet, and that is no fault.
    computed = {*data.rules.features.ratings, *data.rules.features.custom}
    lacking = {
        name: gaps.index[gaps[list(columns)].any(axis=1)]
        for name, columns in data.feature_columns.items()
        if name not in computed and gaps[list(columns)].any(axis=None)
    }
    if lacking:
        seasons = sorted({season for own in lacking.values() for season in own})
        raise SettingError(
            "features",
            f"most matches of {', '.join(seasons)} lack {', '.join(sorted(lacking))}. Leave those "
            "seasons or features out, or set features.skip_missing=true to fill them with the "
            "training median.",
        )
