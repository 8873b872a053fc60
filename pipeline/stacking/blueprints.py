"""Between a `Stack`'s arguments, as users write them, and its checked `Blueprint`."""

from collections.abc import Mapping
from typing import Any, get_args

from pitchcast.pipeline.config.features import FeatureSettings
from pitchcast.pipeline.config.learning import MetaLearnerSettings, SplitSettings
from pitchcast.pipeline.config.loading import checked_section
from pitchcast.pipeline.config.schema import Device, Information
from pitchcast.pipeline.errors import SettingError, suggestion
from pitchcast.pipeline.stacking.data import resolve_features
from pitchcast.pipeline.stacking.estimators import make_estimator
from pitchcast.pipeline.stacking.members import (
    Blueprint,
    DataRules,
    Member,
    MetaOptions,
    check_member,
    check_meta_learner,
)
from pitchcast.pipeline.stacking.splits import check_order

_FEATURES = {
    "ratings": ["elo"],
    "recent": ["goals"],
    "recent_matches": 15,
    "rest_days": True,
    "restart_each_season": False,
    "scaling": "standard",
}
_FOLDS = {"refit": "season", "validation_seasons": 8}


def blueprint_of(stack: Any) -> Blueprint:
    """Check the arguments of a `Stack`, and make its models."""
    for key, allowed in (("information", Information), ("device", Device)):
        if (given := getattr(stack, key)) not in get_args(allowed):
            advice = suggestion(str(given), get_args(allowed))
            raise SettingError(key, f"{given!r} is not allowed. {advice}")
    members = _members(stack)
    meta = _member("meta", "pool" if stack.meta is None else stack.meta, stack)
    typed = {"inputs": stack.meta_inputs, "passthrough": stack.passthrough}
    checked = checked_section(MetaLearnerSettings, typed | {"target": stack.meta_target}, "meta")
    options = MetaOptions(checked.inputs, tuple(checked.passthrough), checked.target)
    check_meta_learner(meta, options, "meta")
    features, folds = stack.features, stack.folds
    if not isinstance(features, FeatureSettings):
        features = checked_section(FeatureSettings, _FEATURES | dict(features or {}), "features")
    if not isinstance(folds, SplitSettings):
        folds = checked_section(SplitSettings, _FOLDS | dict(folds or {}), "folds")
    check_order(folds)
    rules = DataRules(resolve_features(features, members), folds, stack.information, stack.league)
    return Blueprint(members, meta, options, rules)


def parameters_of(blueprint: Blueprint) -> dict[str, Any]:
    """The arguments of a `Stack` with this blueprint. They rely on none of its defaults."""
    members, rules = blueprint.members.items(), blueprint.rules
    custom = {name: dict(feature) for name, feature in rules.features.custom.items()}
    devices = {each.device for each in [*blueprint.members.values(), blueprint.meta]}
    return {
        "members": {name: each.estimator for name, each in members},
        "meta": blueprint.meta.estimator,
        "features": dict(rules.features) | {"custom": custom},
        "folds": dict(rules.folds),
        "member_features": {n: list(each.features) for n, each in members if each.features},
        "club_sequences": [name for name, each in members if each.sequence == "clubs"],
        "meta_inputs": blueprint.options.inputs,
        "passthrough": list(blueprint.options.passthrough),
        "meta_target": blueprint.options.target,
        "information": rules.information,
        "league": rules.league,
        "device": devices.pop(),
    }


def _members(stack: Any) -> dict[str, Member]:
    given = {"dynamic": "dynamic"} if stack.members is None else stack.members
    if not isinstance(given, Mapping) or not given:
        raise SettingError("members", 'expected models by name, such as {"elo": Elo()}.')
    subsets, sequences = stack.member_features or {}, _listed(stack.club_sequences)
    for key, names in (("member_features", subsets), ("club_sequences", sequences)):
        for name in set(names) - set(given):
            raise SettingError(key, f"there is no member '{name}'. {suggestion(name, given)}")
    members = {}
    for name, model in given.items():
        features = _listed(subsets[name]) if name in subsets else None
        sequence = "clubs" if name in sequences else "league"
        members[name] = _member(name, model, stack, features=features, sequence=sequence)
        check_member(members[name], f"members.{name}")
    return members


def _member(name: str, model: Any, stack: Any, **options: Any) -> Member:
    with Member(name, None).errors_named():
        estimator = make_estimator(model, seed=int(stack.random_state or 0))
    return Member(name, estimator, device=stack.device, **options)


def _listed(names: Any) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)
