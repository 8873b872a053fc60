"""The fonts that figures are drawn in."""

from functools import cache
from importlib.metadata import distribution

from matplotlib.font_manager import fontManager

_INSTALLED_FALLBACKS = (
    # Linux
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "Noto Sans Thai", "Noto Sans Devanagari"),
    *("Noto Sans Bengali", "Noto Sans Tamil", "Noto Sans Arabic", "Noto Sans Ethiopic"),
    # macOS
    *("Arial Unicode MS", "PingFang SC", "Apple SD Gothic Neo", "Thonburi"),
    # Windows
    *("Microsoft YaHei", "Malgun Gothic", "Leelawadee UI", "Nirmala UI", "Ebrima"),
)


@cache
def font_families() -> list[str]:
    """Families for `rcParams["font.family"]`. Each character takes the first that has it.

    Matplotlib's own font covers Latin, Greek, Cyrillic, Arabic and Hebrew, and Japanese comes with
    pitchcast. Other scripts need a font on the machine.
    """
    # Importing the package would change the font of every figure in the user's program.
    japanese = distribution("matplotlib-fontja").locate_file("matplotlib_fontja/fonts/ipaexg.ttf")
    fontManager.addfont(str(japanese))
    installed = set(fontManager.get_font_names())
    return ["DejaVu Sans", "IPAexGothic", *filter(installed.__contains__, _INSTALLED_FALLBACKS)]
