"""How each league's season is played and decided. Leagues change these, so all are settings."""

from dataclasses import dataclass, fields, replace

from pitchcast.pipeline.config.forecasting import SeasonSettings, TieBreak

_HEAD_TO_HEAD: tuple[TieBreak, ...] = ("head_to_head", "goal_difference", "goals_for")


@dataclass(frozen=True)
class Rules:
    rounds: int | None = 2
    """None where the league splits or has play-off groups, so that pairings cannot be foreseen."""
    rounds_before_split: int = 2
    top_places: int = 4
    relegation_places: int = 3
    tie_breaks: tuple[TieBreak, ...] = ("goal_difference", "goals_for", "head_to_head")


_RULES = {
    "E1": Rules(top_places=2),
    "E2": Rules(top_places=2, relegation_places=4),
    "E3": Rules(top_places=3, relegation_places=2),
    "EC": Rules(top_places=1, relegation_places=4),
    **dict.fromkeys(["SC1", "SC2", "SC3", "IRL"], Rules(rounds=4, relegation_places=1)),
    **dict.fromkeys(["D1", "N1", "NOR", "SWE", "CHN"], Rules(relegation_places=2)),
    **dict.fromkeys(["D2", "F2"], Rules(top_places=2, relegation_places=2)),
    "F1": Rules(relegation_places=2, tie_breaks=("goal_difference", "head_to_head", "goals_for")),
    **dict.fromkeys(["I1", "SP1", "T1", "POL"], Rules(tie_breaks=_HEAD_TO_HEAD)),
    **dict.fromkeys(["P1", "RUS"], Rules(relegation_places=2, tie_breaks=_HEAD_TO_HEAD)),
    "I2": Rules(top_places=2, tie_breaks=_HEAD_TO_HEAD),
    "SP2": Rules(top_places=2, relegation_places=4, tie_breaks=_HEAD_TO_HEAD),
    "BRA": Rules(relegation_places=4, tie_breaks=("wins", "goal_difference", "goals_for")),
    **dict.fromkeys(["SC0", "SWZ"], Rules(rounds=None, rounds_before_split=3, relegation_places=1)),
    **dict.fromkeys(["AUT", "FIN"], Rules(rounds=None, relegation_places=1)),
    **dict.fromkeys(["B1", "G1", "DNK", "ROU", "ARG"], Rules(rounds=None, relegation_places=2)),
    **dict.fromkeys(["MEX", "USA"], Rules(rounds=None, relegation_places=0)),
}


def rules_of(league: str, settings: SeasonSettings) -> Rules:
    """The league's rules, with whatever the config sets."""
    given = {field.name: getattr(settings, field.name, None) for field in fields(Rules)}
    changes = {name: value for name, value in given.items() if value is not None}
    return replace(_RULES.get(league, Rules()), **changes)
