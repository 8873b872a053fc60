"""The figures' shared style, and their rendering."""

import io
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure

BLUE, ORANGE, GREEN, GREY = "#1f5fa8", "#d9731a", "#2e8b57", "#8a929c"
OUTCOME_COLOURS = {"home": BLUE, "draw": GREY, "away": ORANGE}

_STYLE = {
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


def render_png(draw: Callable[[], "Figure"]) -> bytes:
    import matplotlib

    from pitchcast.pipeline.report.fonts import font_families

    image = io.BytesIO()
    style: Any = _STYLE | {"font.family": font_families()}
    with matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "constrained_layout not applied")
        draw().savefig(image, format="png", dpi=130)
    return image.getvalue()
