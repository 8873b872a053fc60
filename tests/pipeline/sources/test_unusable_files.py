import csv
import io
import zipfile
from contextlib import suppress

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.matches.schema import GOALS, KEYS
from pitchcast.pipeline.sources import limits, read_matches
from support.samples import CLEAN, HEADER


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (HEADER, "a header but no matches"),
        (f'{HEADER}\n2019-08-17,"A,B,1,0\n2019-08-18,C,D,1,0\n', "row 2.*quotation mark"),
        (f"{HEADER},Home Goals\n2019-08-17,A,B,1,0,2\n", "two columns called"),
        ("<html><p>Not found", "web page"),
        (b"PK\x03\x04 broken", "xlsx"),
        (b"PAR1 broken", "Parquet"),
        (bytes(range(256)), "not text"),
        ("\ufeff", "is empty"),
        (f"{HEADER}\n2019-08-17,#N/A,B,1,0\n", "needs a name"),
        ("<table>" * 1001, "1,000 tables"),
        (HEADER + "".join(f"\n{HEADER},c{at}" for at in range(1010)), "1,000 tables"),
        ("[" * 100_000, "not valid JSON"),
        (f"{HEADER}\n2019-08-17,{'A' * 101},B,1,0\n", "100 characters"),
        (HEADER + "\n" * 2_000_001, "2,000,000 rows"),
        (HEADER + ",x" * 2000, "2,000 columns"),
        (HEADER + "," * 30_000_001, "30,000,000 cells"),
        (HEADER + ",x" * 500_000, "characters in a line"),
        ("<table>" + "<tr>" * 200_000, "200,000 HTML tags"),
        (HEADER + "".join(f"\n2019-08-17,A{at},B{at},1,0" for at in range(501)), "1,000 clubs"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_an_unusable_file_is_refused_with_the_reason(read, content, reason):
    with pytest.raises(InputError, match=reason):
        read(content)


def test_a_workbook_is_refused_by_its_unpacked_size(read, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.Limit(1000, "bytes once unpacked"))
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", " " * 1001)
    with pytest.raises(InputError, match="1,000 bytes once unpacked"):
        read(packed.getvalue())


@pytest.mark.parametrize("kind", ["excel", "parquet"])
@pytest.mark.parametrize("dtype", [str, "category"])
def test_a_repeated_text_counts_each_time_against_the_limit(
    league, tmp_path, monkeypatch, kind, dtype
):
    monkeypatch.setattr(limits, "UNPACKED_TEXT", limits.Limit(50_000, "characters"))
    path, matches = tmp_path / "matches.xlsx", league[KEYS + GOALS]
    getattr(matches, f"to_{kind}")(path)
    assert len(read_matches(path).matches) == len(league)
    getattr(matches.assign(note="x" * 1000).astype({"note": dtype}), f"to_{kind}")(path)
    with pytest.raises(InputError, match="50,000 characters"):
        read_matches(path)


ODD_CELLS = st.text(max_size=8) | st.sampled_from(
    [
        *("", "-", "1e99", "-0", "²", "٣", "9" * 5000, "0000/01", "9999/00", "2019", "1819", "A"),
        *("2199-12-31", "1850-01-01", "00/00/00", "1 May 99999999999", "may 1e9", "score", "Japan"),
        *("home_file", "away_row", "home_date", "Country", "FTHG", "home_1", "2019-08-17"),
    ]
)


@settings(max_examples=30)
@given(
    st.lists(st.tuples(st.integers(0, 3), st.integers(0, 12), ODD_CELLS), max_size=4), st.booleans()
)
def test_odd_cells_give_a_table_or_a_clear_error(tmp_path_factory, changes, joined):
    rows = [[*row, "E0", "2019/20"] for row in csv.reader(CLEAN.splitlines())]
    rows[0][-2:] = ["league", "season"]
    for row, column, cell in changes:
        rows[row][column] = cell
    folder = tmp_path_factory.mktemp("odd")
    pd.DataFrame(rows).to_csv(folder / "odd.csv", header=False, index=False)
    if joined:
        (folder / "clean.csv").write_text(CLEAN, encoding="utf-8")
    with suppress(InputError):
        matches = read_matches(folder).matches
        assert matches[KEYS].notna().all(axis=None)
        assert (matches[GOALS].dropna() % 1 == 0).all(axis=None)


@pytest.mark.parametrize("kind", ["csv", "excel", "parquet", "html", "json"])
@settings(max_examples=10)
@given(at=st.floats(0, 1), length=st.integers(0, 9), patch=st.binary(max_size=9))
def test_damaged_bytes_give_a_table_or_a_clear_error(tmp_path_factory, kind, at, length, patch):
    path = tmp_path_factory.mktemp("damaged") / "matches.xlsx"
    options = {"orient": "records"} if kind == "json" else {}
    getattr(pd.read_csv(io.StringIO(CLEAN)), f"to_{kind}")(path, **options)
    content = path.read_bytes()
    start = int(at * len(content))
    path.write_bytes(content[:start] + patch + content[start + length :])
    with suppress(InputError):
        assert list(read_matches(path).matches.columns[:7]) == KEYS + GOALS
