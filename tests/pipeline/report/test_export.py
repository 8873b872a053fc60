import shutil
import subprocess
from xml.etree import ElementTree

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from pitchcast.pipeline import run
from pitchcast.pipeline.report.content import Table
from pitchcast.pipeline.report.export import to_latex, to_markdown
from support.runs import NO_REPORT, SMALL

TEXTS = [
    "Brighton & Hove 100% #1",
    r"\input{missing} $x^2$ {0}",
    "[1] <b>a|b</b> &amp;",
    "*bold* `code` a--b ~c~",
    "[link](page) 1e5 007",
]


def awkward_table(copies=1):
    frame = pd.DataFrame({"{club} & co": TEXTS * copies, "gap": -0.5})
    return Table("odd name", TEXTS[1], frame, TEXTS[2], formats={"gap": ".1f"})


def test_markdown_shows_users_text_as_it_was_written():
    html = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    page = BeautifulSoup(html.render(to_markdown(awkward_table())), "html.parser")
    rows = [[cell.text for cell in row.select("th, td")] for row in page.select("tr")]
    assert rows == [["{club} & co", "gap"], *([text, "-0.5"] for text in TEXTS)]
    assert [each.text for each in page.select("p")] == TEXTS[1:3]


def test_latex_is_escaped_and_ruled_by_booktabs():
    lines = to_latex(awkward_table()).splitlines()
    assert lines[lines.index(r"\toprule") + 1] == r"\{club\} \& co & gap \\"
    assert lines[lines.index(r"\midrule") + 1] == r"Brighton \& Hove 100\% \#1 & $-$0.5 \\"
    assert not any(r"\input" in line for line in lines)


@pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs TeX and Poppler"
)
def test_short_long_and_empty_tables_compile_to_the_users_text(tmp_path):
    body = "".join(to_latex(awkward_table(copies)) for copies in (0, 1, 20))
    (tmp_path / "all.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx,longtable}"
        f"\\begin{{document}}\n{body}\\end{{document}}"
    )
    for command in ("pdflatex -halt-on-error all.tex", "pdftotext -layout all.pdf"):
        subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True, timeout=60)
    text = (tmp_path / "all.txt").read_text("utf-8")
    assert text.count("Brighton & Hove 100% #1") == text.count("[link](page) 1e5 007") == 21
    assert text.count(r"\input{missing} $x") >= 21


def test_one_setting_exports_every_table_and_figure(league, tmp_path):
    name = "<b>$x_1$ & co"
    config = SMALL | {"stages": [*NO_REPORT, "report"], "variants": {"base": {}, name: {}}}
    run(config, matches=league, out=tmp_path, set={"export": True})
    tables = list(tmp_path.glob("**/tables/*.csv"))
    assert len(tables) > 10
    assert all(path.with_suffix(kind).exists() for path in tables for kind in (".tex", ".md"))
    drawing = ElementTree.parse(tmp_path / "figures" / "forest_plot.svg").getroot()
    assert name in list(drawing.itertext())
    pdf = (tmp_path / "figures" / "forest_plot.pdf").read_bytes()
    assert pdf.startswith(b"%PDF")
    assert b"/Type3" not in pdf, "journals refuse Type 3 fonts"
