"""The report on several variants or runs: which is better, how surely, and what differs."""

import textwrap
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import pandas as pd

from pitchcast.pipeline.config.experiments import WHOLE_RUN_KEYS, dotted, value_text
from pitchcast.pipeline.config.learning import LearnerSettings
from pitchcast.pipeline.config.schema import Config
from pitchcast.pipeline.evaluation.comparison import METRICS, Comparison, ScoredRun
from pitchcast.pipeline.report.content import Content, Figure, Section, Table
from pitchcast.pipeline.report.drawing import BLUE, GREY, ORANGE, new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Drawing

_WORDS = {"rps": "RPS", "log_loss": "log loss", "accuracy": "accuracy"}
_LEARNERS = ("base_learners", "meta_candidates")
_MOST_NAMED = 4
_NO_EFFECT_ON_SCORES = {
    *(*WHOLE_RUN_KEYS, "title", "forecast", "season"),
    *("goals", "strengths", "tracking", "mass", "regression"),
}


def describe_comparison(comparison: Comparison, failures: Mapping[str, str]) -> Content:
    """`failures` holds the error of each variant that is missing from the comparison."""
    table, runs = comparison.table(), comparison.runs
    sections = [_answer(runs, table)] if len(table) else []
    if failures:
        headline = f"The comparison lacks {_listed(list(failures))}, which failed."
        reasons = [f"{name}: {reason}" for name, reason in failures.items()]
        sections.append(Section("Variants that failed", reasons, order=6, headline=headline))
    lone = "" if len(table) else f"Only {runs[0].name} ran, so there is nothing to compare it with."
    sections.append(Section("Scores", [_scores(runs)], order=10, headline=lone))
    if len(table):
        sections.append(Section("What differs", [_settings(runs)], order=11))
    return Content(sections, {"comparison": table.drop(columns=["matches", "detectable"])})


def _answer(runs: Sequence[ScoredRun], table: pd.DataFrame) -> Section:
    first, tests = runs[0].name, table["p_value"].notna().sum()
    method = (
        "Intervals count the variation between matches and between seeds. They and the p-values "
        f"are corrected for {tests} comparisons by Holm's method, so where nothing differs, the "
        "chance of any verdict other than unclear is at most 5%."
    )
    differences = Table(
        "differences",
        f"Each variant minus {first}, on the test matches that they share",
        table.drop(columns="against"),
        "Lower is better, except for accuracy, where 0.01 is one percentage point. A true "
        "difference as large as the last column would be found four times in five.",
        formats=dict.fromkeys(["difference", "low", "high"], "+z.4f") | {"p_value": ".2g"},
        in_terminal=True,
    )
    title = f"Differences from {first}, with their intervals"
    plot = Figure("forest_plot", title, partial(_draw_forest, table), method if tests else "")
    items: list[str | Table | Figure] = [plot, differences]
    if tests:
        items.insert(0, _detectable(table))
    return Section("The comparison", items, order=5, headline=_headline(runs, table))


def _headline(runs: Sequence[ScoredRun], table: pd.DataFrame) -> str:
    by_finding: dict[str, list[str]] = {}
    for name, own in table.dropna(subset="p_value").groupby("variant", sort=False):
        clear = [
            f"{verdict} in {_listed(metrics.map(_WORDS).tolist())}"
            for verdict, metrics in own.groupby("verdict")["metric"]
            if verdict != "unclear"
        ]
        by_finding.setdefault(" but ".join(clear) or "not clearly different", []).append(name)
    findings = [
        f"{_listed(names)} {'is' if len(names) == 1 else 'are'} {finding}"
        for finding, names in sorted(by_finding.items())
    ]
    matches = _range(table["matches"], ",")
    sentences = [f"Against {runs[0].name} on {matches} test matches, {'; '.join(findings)}."]
    if not findings:
        sentences = ["No verdict can be given."]
    if unseeded := [run.name for run in runs if run.lacks_seeds]:
        sentences.append(
            f"The scores of {_listed(unseeded)} depend on the seed, and one seed gives no "
            "interval: set seeds to 5 or more."
        )
    return " ".join(sentences)


def _detectable(table: pd.DataFrame) -> str:
    sizes = dict(list(table.dropna(subset="p_value").groupby("metric")["detectable"]))
    return (
        "Unclear does not mean equal. These matches and seeds could have detected a difference of "
        f"{_range(sizes['rps'], '.4f')} in RPS, {_range(sizes['log_loss'], '.4f')} in log loss, "
        f"and {_range(100 * sizes['accuracy'], '.1f')} percentage points in accuracy."
    )


def _scores(runs: Sequence[ScoredRun]) -> Table:
    rows = [
        {"variant": run.name, "matches": len(run.scores), "seeds": run.seeds}
        | {metric: run.scores[metric].mean().mean() for metric in METRICS}
        for run in runs
    ]
    return Table(
        "variant_scores",
        "Each ensemble on all its own test matches",
        pd.DataFrame(rows),
        "Means over seeds.",
        formats={"accuracy": ".1%"},
        in_terminal=True,
    )


def _settings(runs: Sequence[ScoredRun]) -> Table | str:
    defaults = dotted(Config().model_dump(mode="json", by_alias=True))
    chosen = {run.name: _chosen_settings(run.record, defaults) for run in runs}
    rows = []
    for name, own in list(chosen.items())[1:]:
        first = chosen[runs[0].name]
        for key in first | own:
            values = [value_text(each.get(key, defaults.get(key))) for each in (own, first)]
            if values[0] != values[1] and not _is_of_absent_learner(key, own, first):
                rows.append((name, key, *values))
    if not rows:
        return "They have the same settings and data."
    frame = pd.DataFrame(rows, columns=["variant", "setting", "value", "instead_of"])
    return Table("settings", f"Settings that differ from those of {runs[0].name}", frame)


def _chosen_settings(record: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    """Settings by dotted key. An earlier release's run lacks some, which have their defaults."""
    config = {k: v for k, v in record["config"].items() if k not in _NO_EFFECT_ON_SCORES}
    usual, names = LearnerSettings().model_dump(mode="json"), {}
    for group in _LEARNERS:
        learners = config.get(group, {})
        names[group] = list(learners)
        config[group] = {
            name: {key: value for key, value in settings.items() if value != usual.get(key)}
            for name, settings in learners.items()
        }
    facts = {"data (hash)": record.get("data_hash", "")[:8]}
    facts["as of"] = record.get("date") if record.get("backdated") else None
    facts["pitchcast"] = record.get("versions", {}).get("pitchcast")
    flat = {k: v for k, v in dotted(config).items() if v != {} and (v != [] or k in defaults)}
    return flat | names | facts


def _is_of_absent_learner(key: str, *settings: Mapping[str, Any]) -> bool:
    """The list of learners already shows that one run lacks this one."""
    group, name, *_ = [*key.split("."), ""]
    return group in _LEARNERS and bool(name) and any(name not in s[group] for s in settings)


def _listed(names: Sequence[str]) -> str:
    # A grid's names hold commas themselves.
    names = [f"({name})" if ", " in name else name for name in names]
    if len(names) > _MOST_NAMED + 1:
        names = [*names[:_MOST_NAMED], f"{len(names) - _MOST_NAMED} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _range(values: pd.Series, spec: str) -> str:
    return " to ".join(dict.fromkeys(format(each, spec) for each in (values.min(), values.max())))


def _draw_forest(table: pd.DataFrame) -> "Drawing":
    from matplotlib.ticker import MaxNLocator

    names = [textwrap.fill(name, 28, max_lines=3) for name in table["variant"].unique()]
    lines = max(name.count("\n") + 1 for name in names)
    figure = new_figure(8, 1.6 + len(names) * (0.2 + 0.15 * lines))
    plots = figure.subplots(1, len(METRICS), sharey=True)
    styles = {"better": (BLUE, "o"), "worse": (ORANGE, "s"), "unclear": (GREY, "D")}
    legend = {}
    for plot, metric in zip(plots, METRICS, strict=True):
        scale = 100 if metric == "accuracy" else 1
        plot.axvline(0, color=GREY, linewidth=0.8)
        for place, row in enumerate(table[table["metric"] == metric].itertuples()):
            colour, marker = styles[row.verdict]
            plot.plot([scale * row.low, scale * row.high], [place, place], color=colour)
            (legend[row.verdict],) = plot.plot(
                scale * row.difference, place, marker, color=colour, markersize=5
            )
        plot.set_xlabel(
            "Accuracy, in points\n(right is better)"
            if metric == "accuracy"
            else f"{_WORDS[metric].replace('log', 'Log')}\n(left is better)"
        )
        plot.xaxis.set_major_locator(MaxNLocator(3))
        plot.tick_params(axis="y", length=0)
        plot.spines["left"].set_visible(False)
        plot.grid(axis="y")
    plots[0].set_yticks(range(len(names)), names)
    plots[0].set_ylim(len(names) - 0.5, -0.5)
    shown = [verdict for verdict in styles if verdict in legend]
    figure.legend([legend[each] for each in shown], shown, loc="outside upper right", ncols=3)
    return figure
