"""The config's section on features."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, StrictInt, model_validator

from pitchcast.pipeline.config.base import Count, Named, Names, Settings


class CustomFeature(Settings):
    """A function of `(history, fixtures)` that returns columns on the fixtures' index."""

    function: Named
    """`my_file.py:name` or an importable function; from Python, also the function itself."""
    whole_history: bool = False
    """Call it once with every match, not for each day with the earlier ones. That is faster, and
    makes it your job not to look ahead: check with `pitchcast audit`."""

    @model_validator(mode="before")
    @classmethod
    def _a_function_alone(cls, given: Any) -> Any:
        return given if isinstance(given, dict | CustomFeature) else {"function": given}


def _by_name(given: Any) -> Any:
    if isinstance(given, dict):
        return {name: model for name, model in given.items() if model is not None}
    listed = given if isinstance(given, list | tuple) else [given]
    named = {short_name(model): model for model in listed}
    if len(named) < len(listed):
        raise ValueError("two ratings have the same name. Name each, as in {fast: ..., slow: ...}")
    return named


def short_name(model: Any) -> str:
    """The last part of a model's name or path, or else its class's name in lower case."""
    if isinstance(model, str):
        return model.rpartition(":")[2].rpartition(".")[2]
    return getattr(model, "__name__", type(model).__name__).lower()


class FeatureSettings(Settings):
    """Pre-match columns, built from matches on earlier days."""

    last_match: list[str] = []
    """Statistics of the club's previous match. `shots` means the `home_shots` and `away_shots`
    columns; `goals` and any pair of columns in your own files work too."""
    recent: list[str] = []
    """Statistics averaged over the club's latest matches, for and against. `market` is the chance
    of winning that the odds of those matches implied."""
    recent_matches: Count = 5
    """How many matches `recent` averages."""
    form: Annotated[StrictInt, Field(ge=0)] = 5
    """Wins minus defeats over this many matches; 0 for none."""
    rank: bool = True
    """League position before the match."""
    rest_days: bool = False
    """Days since the club's previous league match, at most 14."""
    ratings: Annotated[dict[str, Named], BeforeValidator(_by_name)] = {}
    """Forecasters to walk forward, as a list or by name. Each gives `NAME_supremacy`, the log odds
    of a home against an away win. A base learner's name stands for that model."""
    known_before: Names = []
    """Columns of your files that are known before kick-off, and so are used without a lag."""
    custom: dict[str, CustomFeature] = {}
    """Your own functions, by name, such as `{derby: "my_features.py:derby"}`."""
    restart_each_season: bool = True
    """Forget each club's history in the summer, and leave out a match until both clubs have
    played. Otherwise history carries over, across divisions too, and every match is kept."""
    skip_missing: bool = False
    """Do without a statistic that the data lack, and say so, instead of stopping."""
    scaling: Literal["minmax", "standard", "none"] = "minmax"
    """Fitted on the training rows. `minmax` clips later values to 0..1."""
