"""What a stage is given."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Any, TypeVar

from pitchcast.pipeline.config.schema import Config
from pitchcast.pipeline.errors import SettingError
from pitchcast.pipeline.execution.cache import Cache
from pitchcast.pipeline.execution.workers import Workers
from pitchcast.pipeline.report.content import Content, RunInfo

if TYPE_CHECKING:
    from pitchcast.pipeline.tuning.lineup import Lineup

Stage = TypeVar("Stage", bound=Callable[..., Any])


@dataclass(frozen=True)
class Run:
    """A run's settings and services. A stage gets it by naming a parameter `run`."""

    config: Config
    league: str
    """The league that the stages work on, or `all` for one stack over every competition."""
    today: date
    """The `--as-of` date, or the real one."""
    cache: Cache
    workers: Workers
    backdated: bool = False
    """Whether `--as-of` set the date."""
    resolved: "Lineup | None" = None
    """The config's models, if its stages need any."""

    @property
    def lineup(self) -> "Lineup":
        if self.resolved is None:
            raise SettingError("stages", "this needs the `features` stage.")
        return self.resolved

    @property
    def info(self) -> RunInfo:
        return RunInfo(self.config, self.league, self.today, self.backdated)


def described_by(describe: Callable[..., Content]) -> Callable[[Stage], Stage]:
    """Name the function that turns a stage's product into report content, once all have run.

    It is called as `describe(info, product)`, and also gets any other product that it names.
    """

    def attach(stage: Stage) -> Stage:
        vars(stage)["describe"] = describe
        return stage

    return attach
