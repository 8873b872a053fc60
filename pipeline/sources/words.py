"""The table of known words, and what a header or a cell means by it."""

import re
from collections.abc import Mapping
from functools import lru_cache
from importlib import resources
from typing import Any, Literal, NamedTuple

import yaml

from pitchcast.pipeline.matches.schema import SIDES
from pitchcast.pipeline.sources.headers import column_key

WORDS: dict[str, Any] = yaml.load(
    resources.files(__package__).joinpath("words.yaml").read_text(encoding="utf-8"),
    getattr(yaml, "CSafeLoader", yaml.SafeLoader),
)
VALUES = {meaning: frozenset(words.split()) for meaning, words in WORDS["values"].items()}

SideWords = Literal["sides", "lettered sides", "team sides"]


class Meaning(NamedTuple):
    """A column of ours that a header may be. Of several headers, the lowest `rank` is taken."""

    column: str
    rank: tuple[int, ...]
    needs_partner: bool = False
    """The side is one letter or digit, which means nothing unless the other side is there too."""


def _ranks(lists: Mapping[str, str]) -> dict[str, list[tuple[str, int]]]:
    ranks: dict[str, list[tuple[str, int]]] = {}
    for name, words in lists.items():
        for rank, word in enumerate(words.split()):
            ranks.setdefault(word.strip("_"), []).append((name, rank))
    return ranks


_COLUMNS, _MEASURES = _ranks(WORDS["columns"]), _ranks(WORDS["measures"])
# The plural is for `teams.home.name`. In `HomeTeamScore`, the s begins the next word.
_FILLERS = re.compile("|".join(["^teams(?=name|title|id|$)", *WORDS["fillers"].split()]))
_ABBREVIATIONS = {
    word: Meaning(f"{side}_{measure}", (len(WORDS["measures"][measure].split()), rank), True)
    for measure, pairs in WORDS["abbreviations"].items()
    for rank, pair in enumerate(pairs)
    for side, word in zip(SIDES, pair.split(), strict=True)
}


@lru_cache(maxsize=65_536)
def meanings(key: str, sides: SideWords = "sides") -> tuple[Meaning, ...]:
    """All that a `column_key` may mean. With `team sides`, home stands for the row's own team."""
    if not 0 < len(key) <= 50:
        return ()
    found = [Meaning(column, (rank,)) for column, rank in _COLUMNS.get(key, ())]
    if key in _ABBREVIATIONS and (sides == "team sides" or key[0] not in "gsm"):
        found.append(_ABBREVIATIONS[key])
    for side in SIDES:
        for side_rank, word in enumerate(WORDS[sides][side].split()):
            is_letter = len(word) == 1 and word.isascii()
            if is_letter and sides == "team sides" and not key.endswith(word):
                continue  # xGA is expected goals against, and xAG is not.
            found += [
                # `Home Team` is surer than `Home`.
                Meaning(f"{side}_{measure}", (rank, side_rank, -len(key)), is_letter)
                for rest in _without(word, key)
                for measure, rank in _MEASURES.get(_FILLERS.sub("", rest), ())
            ]
    if sides == "team sides":
        found += [
            Meaning(f"home_{measure}", (rank, len(WORDS[sides]["home"]), -len(key)))
            for measure, rank in _MEASURES.get(_FILLERS.sub("", key), ())
            # A bare `id`, `name` or `time` does not name the row's team.
            if measure != "team" or _FILLERS.search(key)
        ]
    return tuple(found)


def _without(word: str, key: str) -> set[str]:
    """The key less the word. Flattened JSON may repeat it, as in `home_team.home_team_name`."""
    if word not in key:
        return set()
    once = {key[: at.start()] + key[at.end() :] for at in re.finditer(word, key)}
    return once | {key.replace(word, "")} if len(word) > 1 else once


def is_known(key: str) -> bool:
    """Whether a `column_key` suggests that its row is a header. `1` and `A` may be cells."""
    if len(key) < 2 or key.isdigit():
        return False
    return bool(meanings(key)) or key in ("team", "opponent")


def says(cell: str, *meanings: str) -> bool:
    """Whether a cell is one of the words that `values` lists under any of `meanings`."""
    return any(column_key(cell) in VALUES[meaning] for meaning in meanings)


def parse_flag(cell: str) -> bool | None:
    """True or False, or None for anything else."""
    word = cell.removesuffix(".0")
    return True if says(word, "yes") else False if says(word, "no") else None
