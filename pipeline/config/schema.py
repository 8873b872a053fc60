"""The whole config."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, StrictInt

from pitchcast.pipeline.config.base import Count, Named, Seasons, Settings
from pitchcast.pipeline.config.competitions import Editions
from pitchcast.pipeline.config.experiments import Grid, StepsSettings, Variants
from pitchcast.pipeline.config.features import FeatureSettings
from pitchcast.pipeline.config.forecasting import (
    AdjustmentSettings,
    ForecastSettings,
    SeasonSettings,
)
from pitchcast.pipeline.config.learning import (
    LearnerSettings,
    MetaLearnerSettings,
    SelectSettings,
    SplitSettings,
)
from pitchcast.pipeline.config.players import PlayersSettings, TeamNewsLevel
from pitchcast.pipeline.config.search import TuningSettings
from pitchcast.pipeline.config.sources import League, MatchesSettings
from pitchcast.pipeline.config.studies import GoalsSettings, StrengthsSettings
from pitchcast.pipeline.config.tracking import MassSettings, RegressionSettings, TrackingSettings

Information = Literal["results", "stats", "past_odds", "odds"]
Device = Literal["auto", "cpu", "gpu"]


class EvaluateSettings(Settings):
    """What the test forecasts are compared with."""

    margin: Literal["proportional", "power", "shin"] = "proportional"
    """How the bookmakers' margin is removed from closing odds."""
    outside: dict[str, Path] = {}
    """Other people's forecasts, by name: files with a date, clubs and `p_home`, `p_draw`,
    `p_away`, or with odds. Another run's `predictions.csv` stands for its ensemble."""
    periods: list[Seasons] = []
    """Spans of the test seasons whose gap to the market is also given on its own."""
    contributions: bool = False
    """Fit the meta-learner again without each base learner, to see what that one adds."""
    importance: bool = True
    """Shuffle each feature and member on validation matches, to see what the models rely on."""
    betting_edge: Annotated[float, Field(ge=0)] = 0.05
    """The expected profit for each unit staked above which a bet is recorded."""


class Config(Settings):
    """The top level."""

    title: str = "pitchcast"
    """The report's heading."""
    league: League | Annotated[list[League], Field(min_length=1)] | None = None
    """A code such as `E0`, a name such as `EPL` or any that your files use, a list, or `all`. By
    default the only league in your files, and otherwise `E0`."""
    stages: Annotated[list[Named], Field(min_length=1)] = [
        *("matches", "features", "split", "tune", "stack", "evaluate", "report")
    ]
    """The stages to run, in order. `my_file.py:name` is a function of your own."""
    information: Information = "past_odds"
    """The most that a forecast may use: earlier `results`, their `stats`, their odds
    (`past_odds`), or also the fixture's own pre-closing `odds`."""
    team_news: TeamNewsLevel | None = None
    """What a forecast may know of its own players: `none`, their `availability`, or also the
    announced `lineups`. By default `availability` if there are `players`."""
    seed: Annotated[StrictInt, Field(ge=0, le=2**31)] = 0
    """The first seed. Searches use it, and so does the stack that a run returns."""
    seeds: Annotated[Count, Field(le=1000)] = 1
    """How many consecutive seeds the chosen settings are trained with."""
    device: Device = "auto"
    """Where networks are trained. `auto` takes a GPU if TensorFlow sees one."""
    workers: Annotated[Count, Field(le=1024)] | None = None
    """Processes to work in. By default one for each core, up to 8."""
    cluster: str | None = None
    """Work on Dask instead: a scheduler's address, or `local`."""
    cache: bool = True
    """Reuse the results of earlier runs."""
    variants: Variants = {}
    """Sets of overrides by name, as for `--set`. Each is run, and compared with the first."""
    grid: Grid = {}
    """Dotted keys, each with a list of values. Every combination is a variant."""
    steps: StepsSettings | None = None
    """Also run the steps from another config to this one. A run of variants leaves them out."""
    export: bool = False
    """Also write every table as LaTeX and Markdown, and every figure as SVG and PDF."""

    matches: MatchesSettings = Field(default_factory=MatchesSettings)
    players: PlayersSettings = Field(default_factory=PlayersSettings)
    features: FeatureSettings = Field(default_factory=FeatureSettings)
    split: SplitSettings = Field(default_factory=SplitSettings)
    select: SelectSettings = Field(default_factory=SelectSettings)
    tuning: TuningSettings = Field(default_factory=TuningSettings)
    base_learners: dict[str, LearnerSettings] = {}
    """The stack's members, by name."""
    meta_candidates: dict[str, LearnerSettings] = {}
    """Classifiers to tune and compare as meta-learners, by name."""
    meta_learner: MetaLearnerSettings = Field(default_factory=MetaLearnerSettings)
    baselines: list[Literal["home_win", "rank"]] = ["home_win", "rank"]
    """Rules to beat: always the home club, and the better-ranked club."""
    evaluate: EvaluateSettings = Field(default_factory=EvaluateSettings)
    forecast: ForecastSettings = Field(default_factory=ForecastSettings)
    adjustments: list[AdjustmentSettings] = []
    """Your own changes to clubs' strengths. They move forecasts, season odds and ratings."""
    season: SeasonSettings = Field(default_factory=SeasonSettings)
    competitions: dict[str, Editions] = {}
    """Rules by competition, laid over the shipped ones: one entry, or a list of them."""
    goals: GoalsSettings = Field(default_factory=GoalsSettings)
    strengths: StrengthsSettings = Field(default_factory=StrengthsSettings)
    tracking: TrackingSettings = Field(default_factory=TrackingSettings)
    mass: MassSettings = Field(default_factory=MassSettings)
    regression: RegressionSettings = Field(default_factory=RegressionSettings)

    @property
    def leagues(self) -> list[str]:
        """The names as they were typed, and none if the user chose no league."""
        names = [self.league] if isinstance(self.league, str) else self.league or []
        return list(dict.fromkeys(names))

    def with_leagues(self, leagues: list[str]) -> "Config":
        """A copy that names the leagues which the `matches` stage found."""
        return self.model_copy(update={"league": leagues[0] if len(leagues) == 1 else leagues})

    @property
    def news_level(self) -> TeamNewsLevel:
        return self.team_news or ("availability" if self.players.are_given else "none")

    @property
    def has_variants(self) -> bool:
        return bool(self.variants or self.grid)

    @property
    def plain_adjustments(self) -> list[dict[str, Any]]:
        """`adjustments`, in the form that models take."""
        return [each.model_dump(exclude_none=True) for each in self.adjustments]

    @property
    def all_seeds(self) -> range:
        return range(self.seed, self.seed + self.seeds)
