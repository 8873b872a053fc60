"""Finds and checks every model of a config, before any is trained."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from pitchcast.models.baselines import BASELINES
from pitchcast.models.capabilities import capabilities
from pitchcast.models.early_stopping import can_stop_early
from pitchcast.pipeline.config.features import FeatureSettings, short_name
from pitchcast.pipeline.config.learning import LearnerSettings
from pitchcast.pipeline.config.schema import Config
from pitchcast.pipeline.errors import InputError, SettingError
from pitchcast.pipeline.execution.device import choose_device
from pitchcast.pipeline.stacking.catalogue import BUILT_INS, find_model
from pitchcast.pipeline.stacking.data import resolve_features
from pitchcast.pipeline.stacking.estimators import takes_seed
from pitchcast.pipeline.stacking.members import (
    Blueprint,
    DataRules,
    MetaOptions,
    check_member,
    check_meta_learner,
)
from pitchcast.pipeline.stacking.splits import check_order
from pitchcast.pipeline.tuning.checks import check_search_size, check_setting_names, check_values
from pitchcast.pipeline.tuning.learner import Learner

_TAKEN_NAMES = {"ensemble", "market", "outside", *BASELINES}


@dataclass(frozen=True)
class Lineup:
    """Every model and feature function of a config."""

    features: FeatureSettings
    members: Mapping[str, Learner]
    candidates: Mapping[str, Learner]
    """Possible meta-learners."""
    meta: str | None
    """The candidate that makes the ensemble, or None for the best on validation."""
    options: MetaOptions

    @property
    def has_choices(self) -> bool:
        """Whether validation scores decide a setting or the meta-learner."""
        learners = [*self.members.values(), *self.candidates.values()]
        return self.meta is None or any(learner.grid for learner in learners)

    def blueprint(self, rules: DataRules, seed: int) -> Blueprint:
        """The stack of a lineup that has no choices left."""
        members = {name: learner.member(seed) for name, learner in self.members.items()}
        meta = replace(self.candidates[str(self.meta)], name=f"meta_{self.meta}")
        return Blueprint(members, meta.member(seed), self.options, rules)


def resolve_lineup(config: Config, *, needs_members: bool = True) -> Lineup:
    """Without the `tune` stage nothing is searched, so no learner then has a grid."""
    if needs_members and not config.base_learners:
        raise SettingError("base_learners", "there are none. Add one, such as `logistic: {}`.")
    check_order(config.split)
    members = {name: _base_learner(name, config) for name in config.base_learners}
    if config.information != "odds":
        members = {name: each for name, each in members.items() if not each.can.needs_own_odds}
    if config.news_level == "none":
        members = {n: each for n, each in members.items() if not each.can.needs_players} or members
    if needs_members and not members:
        raise SettingError("information", "`bookmaker` alone needs `information: odds`.")
    meta = config.meta_learner
    options = MetaOptions(meta.inputs, tuple(meta.passthrough), meta.target)
    candidates, chosen = _meta_learners(config, options)
    roles = {each.can.role for each in [*members.values(), *candidates.values()]}
    if config.device == "gpu" and not config.cluster and "network" in roles:
        choose_device(config.device)
    rated = {n: members[n] for n in config.features.ratings.values() if _names_one_of(n, members)}
    untuned = {name: each.with_params({}).member(config.seed) for name, each in rated.items()}
    return Lineup(resolve_features(config.features, untuned), members, candidates, chosen, options)


def _names_one_of(model: Any, names: Mapping[str, Any]) -> bool:
    return isinstance(model, str) and model in names


def _base_learner(name: str, config: Config) -> Learner:
    key, settings = f"base_learners.{name}", config.base_learners[name]
    if name == "market" or _names_one_of(settings.model, {"market": None}):
        raise SettingError(
            key,
            "closing odds are only a yardstick, and cannot join a stack. For pre-closing "
            "odds, use `bookmaker` with `information: odds`.",
        )
    if name in _TAKEN_NAMES or name.startswith("meta_") or not name.isidentifier():
        raise SettingError(
            key,
            "choose another name, of letters, digits and underscores. "
            f"{', '.join(sorted(_TAKEN_NAMES))} and meta_... are taken.",
        )
    learner = _resolve(name, settings, key, config)
    check_member(learner.example().member(), key)
    return learner


def _meta_learners(config: Config, options: MetaOptions) -> tuple[dict[str, Learner], str | None]:
    entries = {name: (f"meta_candidates.{name}", e) for name, e in config.meta_candidates.items()}
    for name, (key, _) in entries.items():
        if not name.isidentifier():
            raise SettingError(key, "choose another name, of letters, digits and underscores.")
    meta = config.meta_learner
    chosen: str | None = short_name(meta.model)
    if _names_one_of(meta.model, {"best": None}):
        if not entries:
            raise SettingError("meta_learner.model", "`best` needs meta_candidates to choose from.")
        chosen = None
    elif not _names_one_of(meta.model, entries):
        entries[short_name(meta.model)] = ("meta_learner", meta)
    else:
        candidate = entries[meta.model][1]
        searched = {k: v for k, v in candidate.search.items() if k not in meta.params}
        update = {"params": candidate.params | meta.params, "search": searched | meta.search}
        update |= meta.model_dump(include={"trials", "early_stopping"}, exclude_unset=True)
        entries[meta.model] = ("meta_learner", candidate.model_copy(update=update))
    candidates = {}
    for name, (key, settings) in entries.items():
        if settings.features is not None or settings.sequence != "league":
            raise SettingError(
                key,
                "`features` and `sequence` are for base learners. To show features to the "
                "meta-learner, list them in meta_learner.passthrough.",
            )
        learner = _resolve(name, settings, key, config)
        learner = replace(learner, starts_from_pool=meta.start == "pool")
        if name != chosen and meta.inputs == "labels" and learner.can.pools_probabilities:
            continue  # A rival that cannot read labels is no rival.
        candidates[name] = learner
        # A rival that cannot learn towards odds learns from results, and still competes.
        own = options if name == chosen else replace(options, target="results")
        check_meta_learner(learner.example().member(), own, key)
    if not candidates:
        raise SettingError("meta_learner.inputs", "every candidate needs `probabilities`.")
    return candidates, chosen


def _resolve(name: str, settings: LearnerSettings, key: str, config: Config) -> Learner:
    model = name if settings.model is None else settings.model
    origin = model if isinstance(model, str) else short_name(model)
    try:
        make = find_model(model)[0] if isinstance(model, str) else model
    except InputError as error:
        raise SettingError(key if settings.model is None else f"{key}.model", str(error)) from error
    built_in = BUILT_INS.get(origin) if isinstance(model, str) else None
    check_setting_names(make, settings, key)
    check_search_size(settings, key)
    learner = Learner(
        name,
        # The object, not its name, so that the cache sees the code that runs.
        model if built_in else make,
        origin,
        settings.params,
        device=config.device,
        features=None if settings.features is None else tuple(settings.features),
        sequence=settings.sequence,
        grid=settings.grid(),
        in_turn=tuple(setting for setting in settings.in_turn if setting in settings.search),
        trials=settings.budget,
    )
    check_values(learner, settings, key)
    example = learner.example().member()
    try:
        capabilities(example.estimator)
    except TypeError as error:
        raise SettingError(key, f"'{origin}' {error}") from None
    if settings.early_stopping and not can_stop_early(example.estimator):
        raise SettingError(
            f"{key}.early_stopping",
            f"'{origin}' cannot stop early. Networks, gradient_boosting, XGBoost, LightGBM and "
            "CatBoost can, and so can a classifier whose `fit` takes X_val and y_val.",
        )
    learner = replace(learner, early_stopping=settings.early_stopping)
    seeded = takes_seed(make, example.estimator) and not (built_in and built_in.deterministic)
    return replace(learner if "tune" in config.stages else learner.with_params({}), seeded=seeded)
