"""A config's models as plain data, which can be hashed for the cache and sent to a worker."""

import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from pitchcast.pipeline.errors import InputError, PitchcastError


@dataclass(frozen=True)
class Learner:
    """A model with its settings."""

    name: str = field(compare=False)
    model: str
    """A built-in's name, an importable class or `file.py:Name`."""
    params: Mapping[str, Any] = field(default_factory=dict)
    code: bytes = b""
    """The source of a model that is not ours. A user's file travels to the workers in here."""
    role: Literal["classifier", "network", "forecaster"] = "classifier"
    seeded: bool = False
    may_abstain: bool = False
    device: str = "auto"
    grid: Mapping[str, list[Any]] = field(default_factory=dict)
    in_turn: tuple[str, ...] = ()

    def with_params(self, params: Mapping[str, Any]) -> "Learner":
        """This model with those settings, and nothing left to search."""
        return replace(self, params={**self.params, **params}, grid={}, in_turn=())

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Name this model in whatever goes wrong inside it."""
        try:
            yield
        except PitchcastError:
            raise
        except (Exception, SystemExit) as error:
            file = self.model.rpartition(":")[0]
            frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == file]
            line = f" at line {frames[-1].lineno}" if frames else ""
            raise self.fault(f"failed{line}: {type(error).__name__}: {error}") from error

    def fault(self, problem: str) -> InputError:
        origin = "" if self.model == self.name else f" ({self.model})"
        return InputError(f"The model '{self.name}'{origin} {problem}")


@dataclass(frozen=True)
class Lineup:
    """Every model of a config."""

    members: Mapping[str, Learner] = field(default_factory=dict)
    candidates: Mapping[str, Learner] = field(default_factory=dict)
    """Possible meta-learners."""
    meta: str | None = None
    """The candidate that makes the ensemble, or None for the best on validation."""
