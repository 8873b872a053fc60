"""The figures' shared style, and their rendering."""

import io
import warnings
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure

BLUE, ORANGE, GREEN, GREY = "#1f5fa8", "#d9731a", "#2e8b57", "#8a929c"
OUTCOME_COLOURS = {"home": BLUE, "draw": GREY, "away": ORANGE}

_DPI = 130
_OPTIONS: dict[str, dict[str, Any]] = {
    "png": {"pil_kwargs": {"compress_level": 3}},
    # With no date, the same figure gives the same bytes.
    "svg": {"metadata": dict.fromkeys(["Date", "Creator", "Format", "Type"])},
    "pdf": {"metadata": {"CreationDate": None}},
}
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "pitchcast",
    "text.parse_math": False,
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.titlesize": 11,
    "axes.axisbelow": True,
    "grid.color": "#e3e6ea",
    "legend.frameon": False,
}


def new_figure(width: float, height: float) -> "Figure":
    """Sizes are in inches."""
    from matplotlib.figure import Figure

    return Figure(figsize=(width, height), layout="constrained")


def render(draw: Callable[[], "Figure"], formats: Sequence[str]) -> dict[str, bytes]:
    """The figure in each of `formats`, such as `png`, `svg` and `pdf`."""
    import matplotlib

    from pitchcast.pipeline.report.fonts import font_families

    images = {name: io.BytesIO() for name in formats}
    style: Any = _STYLE | {"font.family": font_families()}
    with matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "constrained_layout not applied")
        figure = draw()
        if layout := figure.get_layout_engine():
            # Left in place, it would draw the figure once more before each file.
            layout.execute(figure)
            figure.set_layout_engine(None)
        for name, image in images.items():
            figure.savefig(image, format=name, dpi=_DPI, **_OPTIONS[name])
    return {name: image.getvalue() for name, image in images.items()}
