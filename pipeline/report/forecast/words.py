"""Dates, names and adjustments as a forecast prints them."""

from collections.abc import Iterable
from datetime import date

from pitchcast.pipeline.config.forecasting import AdjustmentSettings


def long_date(day: date) -> str:
    return f"{day.day} {day:%B %Y}"


def short_date(day: date) -> str:
    return f"{day.day} {day:%B}"


def signed(number: float, decimals: int = 0) -> str:
    """With a true minus sign, and no sign on what rounds to zero."""
    text = f"{number:+.{decimals}f}"
    return text[1:] if float(text) == 0 else text.replace("-", "\N{MINUS SIGN}")


def adjustment_note(adjustment: AdjustmentSettings) -> str:
    ends = {"from": adjustment.first, "until": adjustment.last}
    span = "".join(f" {word} {long_date(day)}" for word, day in ends.items() if day)
    size = abs(adjustment.goals)
    return (
        f"Adjusted by hand: {adjustment.team} are made {size:g} goal{'s' * (size != 1)} a match "
        f"{'weaker' if adjustment.goals < 0 else 'stronger'}{span}."
    )


def in_a_sentence(label: str) -> str:
    """`Relegation` loses its capital, and `Champions League` keeps it."""
    return label.lower() if label[1:] == label[1:].lower() else label


def listed(names: Iterable[str]) -> str:
    *others, last = list(names) or [""]
    return f"{', '.join(others)} and {last}" if others else last


def is_consolation(column: str) -> bool:
    """Whether a round is the match for third place, which is on nobody's way to the title."""
    return "third_place" in column


def is_bad(label: str) -> bool:
    """Whether a zone is one that teams hope to stay out of."""
    return "relegat" in label.lower()
