"""A config's models, with the settings that are fixed and those still to be searched."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

from pitchcast.models.correction import PoolCorrection
from pitchcast.models.early_stopping import stopping_early
from pitchcast.models.networks import Network
from pitchcast.pipeline.config.search import Dimension, ends
from pitchcast.pipeline.execution.model_errors import errors_named
from pitchcast.pipeline.stacking.estimators import make_estimator
from pitchcast.pipeline.stacking.members import Member, model_subject

if TYPE_CHECKING:
    from pitchcast.models.capabilities import Capabilities


@dataclass(frozen=True)
class Learner:
    """One model of a config. `member` makes it for a seed."""

    name: str = field(compare=False)
    model: Any
    """A built-in's name, a class, a function or an estimator."""
    origin: str = field(default="", compare=False)
    """What the config called it."""
    params: Mapping[str, Any] = field(default_factory=dict)
    seeded: bool = False
    """Whether it takes a seed, and so is fitted for each."""
    device: str = "auto"
    features: tuple[str, ...] | None = None
    sequence: Literal["league", "clubs"] = "league"
    starts_from_pool: bool = False
    early_stopping: bool | float = False
    """Whether to stop early, or the share of the rows to hold out for it."""
    grid: Mapping[str, Dimension] = field(default_factory=dict)
    in_turn: tuple[str, ...] = ()
    trials: int = 0
    """The most combinations of `grid` to try, or 0 for all."""

    def with_params(self, params: Mapping[str, Any]) -> "Learner":
        """This model with those settings, and nothing left to search."""
        return replace(self, params={**self.params, **params}, grid={}, in_turn=(), trials=0)

    def example(self) -> "Learner":
        """This model with the first value of each searched setting."""
        return self.with_params({name: ends(values)[0] for name, values in self.grid.items()})

    def estimator(self, seed: int = 0) -> Any:
        """The model itself, which its settings belong to. `member` may wrap it."""
        with errors_named(model_subject(self.name, self.origin)):
            return make_estimator(self.model, self.params, seed)

    def member(self, seed: int = 0) -> Member:
        estimator, share = self.estimator(seed), self.early_stopping
        options: dict[str, Any] = {} if isinstance(share, bool) else {"validation_fraction": share}
        if self.starts_from_pool and isinstance(estimator, Network):
            estimator = PoolCorrection(estimator, **options)
        elif self.early_stopping:
            estimator = stopping_early(estimator, **options)
        return Member(self.name, estimator, self.origin, self.device, self.features, self.sequence)

    @property
    def can(self) -> "Capabilities":
        return self.example().member().can
