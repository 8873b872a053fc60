"""The report's account of the searches and the chosen settings."""

import math
from collections.abc import Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pitchcast.pipeline.report.content import Content, Figure, RunInfo, Section, Table
from pitchcast.pipeline.report.drawing import BLUE, ORANGE, new_figure
from pitchcast.pipeline.report.paper import BASE_SETTINGS, META_SETTINGS, MLP_BY_BATCH, Paper
from pitchcast.pipeline.stacking.splits import Split
from pitchcast.pipeline.tuning.search import Tuned

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Drawing

_EPOCHS = (
    "Epochs is the best stopping point, and epochs trained is how far the candidate got. Halving "
    "drops none until it picks more than one outcome and its validation log loss has stopped "
    "falling. With tuning.halving=false, all train to the end."
)
_PANELS_ACROSS = 3


def describe_tuning(info: RunInfo, tuned: Mapping[str, Tuned], split: Split) -> Content:
    return Content([search_section(info, split, tuned, meta=False)])


def search_section(
    info: RunInfo, split: Split, tuned: Mapping[str, Tuned], *, meta: bool
) -> Section:
    paper = Paper.for_split(split)
    published = (META_SETTINGS if meta else BASE_SETTINGS) if paper else {}
    settings = {
        name: _settings(name, each, published.get(each.learner.origin, {}))
        for name, each in tuned.items()
    }
    items: list[Table | Figure] = []
    if meta or not paper:
        every = pd.concat(settings.values(), ignore_index=True)
        title = f"Settings of the {'meta-learners' if meta else 'base learners'}"
        note = "Those not listed have the defaults that 'pitchcast models' shows."
        if len(every):
            items.append(Table(f"{'meta' if meta else 'base'}_settings", title, every, note))
    for name, each in tuned.items():
        if paper and not meta and len(settings[name]):
            items.append(Table(f"{name}_settings", f"Settings of {name}", settings[name]))
        choice = published.get(each.learner.origin, {})
        items += _search_items(
            f"meta_{name}" if meta else name, each, info.config.tuning.metric, choice
        )
    title = "Tuning the meta-learners" if meta else "Tuning the base learners"
    return Section(title, [paper.numbered(item) for item in items], order=64 if meta else 63)


def _settings(name: str, tuned: Tuned, published: Mapping[str, Any]) -> pd.DataFrame:
    rows = [
        {"model": name, "setting": key, "value": _text(value), "searched": key in tuned.searched}
        | ({"paper": _text(published[key])} if key in published else {})
        for key, value in tuned.learner.params.items()
    ]
    return pd.DataFrame(rows)


def _search_items(
    name: str, tuned: Tuned, metric: str, published: Mapping[str, Any]
) -> Iterator[Table | Figure]:
    if tuned.log is None:
        return
    log = tuned.log
    stops_early = "epochs_trained" in log
    axes = [key for key in tuned.searched if not (stops_early and key == "epochs")]
    crossed = [key for key in axes if key not in tuned.in_turn]
    if tuned.in_turn and crossed:
        best = log.loc[log[crossed].map(_text).drop_duplicates().index].drop(columns="varied")
        best = best.sort_values(crossed, ascending=False, key=_sortable, ignore_index=True)
        if name == "mlp" and published and crossed == ["batch_size"]:
            # The paper's largest batch is its whole training set.
            size = best["batch_size"].astype(float).fillna(MLP_BY_BATCH["paper_batch_size"].max())
            best = best.join(
                MLP_BY_BATCH.set_index("paper_batch_size").reindex(size).reset_index(drop=True)
            )
        best[crossed] = best[crossed].map(_text)
        yield Table(f"{name}_best", f"The best {name} for each {' and '.join(crossed)}", best)
    elif "trial" in log:
        yield Figure(
            f"{name}_trials",
            f"Validation {metric.replace('_', ' ')} of {name} in each trial, by each setting",
            partial(_draw_trials, log, axes, metric, tuned.logarithmic),
        )
    elif len(axes) in {1, 2}:
        draw = _draw_curve if len(axes) == 1 else _draw_grid
        yield Figure(
            f"{name}_curve",
            f"Validation {metric.replace('_', ' ')} of {name}, by {' and '.join(axes)}",
            partial(draw, log, axes, metric, dict(published)),
        )
    yield Table(
        f"{name}_search",
        f"The candidates for {name}, best first",
        log.assign(**{key: log[key].map(_text) for key in axes if log[key].dtype == object}),
        _EPOCHS if stops_early else "",
        formats=dict.fromkeys(axes, "g"),
        page_rows=5,
    )


def _text(value: Any) -> str:
    if value is None or value is pd.NA or value != value:
        return "none"
    return f"{value:g}" if isinstance(value, float) else str(value)


def _is_numeric(values: pd.Series) -> bool:
    return values.dtype.kind in "iuf" and bool(values.notna().all())


def _sortable(values: pd.Series) -> pd.Series:
    """Numbers in their order, with none, which lifts a limit, as the largest."""
    return pd.to_numeric(values.map(_text), errors="coerce").fillna(np.inf)


def _draw_curve(log: pd.DataFrame, axes: list[str], metric: str, published: dict) -> "Drawing":
    (name,) = axes
    figure = new_figure(8, 3.4)
    plot = figure.subplots()
    is_numeric = _is_numeric(log[name])
    places = log[name] if is_numeric else log[name].map(_text)
    order = _sortable(log[name]).argsort(kind="stable")
    style = "-" if len(log) > 30 else "o-" if is_numeric else "o"
    plot.plot(places.iloc[order], log[metric].iloc[order], style, color=BLUE, linewidth=1.2)
    ours = f"our choice: {_text(log[name].iloc[0])}"
    plot.plot(places.iloc[:1], log[metric].iloc[:1], "o", color="black", label=ours)
    if name in published and is_numeric:
        plot.axvline(published[name], color=ORANGE, ls="--", label=f"paper's: {published[name]}")
    plot.set(xlabel=name, ylabel=metric.replace("_", " "))
    plot.grid(axis="y")
    plot.legend()
    return figure


def _draw_trials(
    log: pd.DataFrame, axes: list[str], metric: str, logarithmic: tuple[str, ...]
) -> "Drawing":
    across = min(len(axes), _PANELS_ACROSS)
    down = math.ceil(len(axes) / across)
    figure = new_figure(8, 0.6 + 2.8 * down)
    plots = figure.subplots(down, across, sharey=True, squeeze=False)
    for plot, name in zip(plots.flat, axes, strict=False):
        places = log[name] if _is_numeric(log[name]) else log[name].map(_text)
        plot.plot(places, log[metric], "o", color=BLUE, alpha=0.6, markersize=5)
        plot.plot(places.iloc[:1], log[metric].iloc[:1], "o", color="black", label="our choice")
        if name in logarithmic:
            plot.set_xscale("log")
            # Matplotlib's own labels need math text, which the report turns off.
            ticks = np.geomspace(places.min(), places.max(), 3)
            plot.set_xticks(ticks, [f"{tick:.3g}" for tick in ticks])
            plot.minorticks_off()
        elif places.dtype.kind == "i":
            plot.locator_params(axis="x", integer=True)
        plot.set(xlabel=name, ylabel=metric.replace("_", " ") if plot in plots[:, 0] else "")
        plot.grid(axis="y")
    for unused in plots.flat[len(axes) :]:
        unused.remove()
    figure.legend(*plots[0, 0].get_legend_handles_labels(), loc="outside upper left")
    return figure


def _draw_grid(log: pd.DataFrame, axes: list[str], metric: str, published: dict) -> "Drawing":
    down, across = (
        pd.Index(log[name].sort_values(key=_sortable).map(_text).unique()) for name in axes
    )
    places = down.get_indexer(log[axes[0]].map(_text)), across.get_indexer(log[axes[1]].map(_text))
    scores = np.full((len(down), len(across)), np.nan)
    scores[places] = log[metric]
    figure = new_figure(8, 4.8)
    plot = figure.subplots()
    colours = "Blues" if metric == "accuracy" else "Blues_r"
    image = plot.imshow(scores, cmap=colours, alpha=0.6, aspect="auto", origin="lower")
    figure.colorbar(image, label=metric.replace("_", " "))
    if scores.size <= 100:
        for (_, row), y, x in zip(log.iterrows(), *places, strict=True):
            trained = ""
            if "epochs_trained" in row:
                trained = f"\nepoch {row['epochs']:.0f} of {row['epochs_trained']:.0f}"
            plot.text(x, y, f"{row[metric]:.4f}{trained}", ha="center", va="center", fontsize=7)
    marks = [("our choice", "black", places[0][0], places[1][0])]
    theirs = [_text(published.get(name)) for name in axes]
    if published and theirs[0] in down and theirs[1] in across:
        marks.append(("paper's", ORANGE, down.get_loc(theirs[0]), across.get_loc(theirs[1])))
    for inset, (label, colour, y, x) in enumerate(marks):
        box = (0.47 - 0.04 * inset) * np.array([[-1, 1, 1, -1, -1], [-1, -1, 1, 1, -1]])
        plot.plot(x + box[0], y + box[1], color=colour, label=label)
    plot.set_yticks(range(len(down)), down)
    plot.set_xticks(range(len(across)), across)
    plot.set(ylabel=axes[0], xlabel=axes[1])
    figure.legend(loc="outside upper left", ncols=2)
    return figure
