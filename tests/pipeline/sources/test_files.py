import re
from datetime import date

import pandas as pd
import pytest

from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.matches.schema import CLOSING_ODDS, GOALS, KEYS, ODDS, TOTALS_ODDS
from pitchcast.pipeline.sources import read_matches
from pitchcast.pipeline.sources.tabular import read_table
from support.samples import CLEAN, HEADER
from support.sites import fixturedownload_table, football_data_csv

LINES = CLEAN.splitlines()
REVERSED = [",".join(line.split(",")[::-1]) for line in LINES]


def dated(form):
    return re.sub(r"\d{4}-\d\d-\d\d", lambda day: f'"{date.fromisoformat(day[0]):{form}}"', CLEAN)


SAVED = {
    "semicolons and decimal commas": CLEAN.replace(",", ";")
    .replace(".", ",")
    .replace("1034", "1.034"),
    "tabs": CLEAN.replace(",", "\t"),
    "thousands": CLEAN.replace("1034", '"1,034"'),
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "titles and notes": f"sep=,\nMy results, by date\n\n{CLEAN}\nSource: me\nTotal,,,3,4\n",
    "blank rows": CLEAN.replace("\n", "\n,,,\n\n"),
    "header case": CLEAN.replace("home_", "HOME ").replace("away_", "Away-"),
    "padding": CLEAN.replace(",", " , "),
    "percent": CLEAN.replace("65.5,34.5", "65.5%,34.5 %"),
    "fractions": CLEAN.replace("65.5,34.5", "0.655,0.345"),
    "full-width digits": CLEAN.replace("65.5", "\uff16\uff15\uff0e\uff15"),
    "float goals": CLEAN.replace(",2,1,", ",2.0,1.0,"),
    "NA": CLEAN.replace(",,", ",NA,#N/A"),
    "short and long rows": CLEAN.replace(",,", "").replace("0.4", "0.4,,,"),
    "pasted twice": CLEAN + CLEAN,
    "pasted with BOMs": f"\ufeff{CLEAN}\ufeff{CLEAN}",
    "pasted with the columns reversed": "\n".join([*LINES[:2], *REVERSED[:1], *REVERSED[2:]]),
    "pasted above a fuller header": "\n".join(
        [
            *LINES[:2],
            *(f"{line},{more}" for line, more in zip(LINES[::2], ["HC,AC", ","], strict=True)),
            LINES[3],
        ]
    ),
    "a remark after a row": CLEAN.replace("0.4", "0.4,late kick-off"),
    "an unnamed column": "\n".join([f"{LINES[0]},", *(f"{line},7" for line in LINES[1:])]),
    "play-offs to be decided": f"{CLEAN}2099-05-20,TBD,TBD,,\n2099-05-21,Kölbe,To be announced,,\n",
    "a page with a table for each round": "<html><table><tr><td>Menu</table>"
    + "".join(
        f"<table><tr><th>{LINES[0]}<tr><td>{line}</table>".replace(",", "<td>")
        for line in LINES[1:]
    ),
    **{
        form: dated(form)
        for form in (
            *("%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y %H:%M", "%Y/%m/%d", "%Y%m%d", "%d-%b-%y"),
            *("%a %d %b %Y", "%B %d, %Y", "%Y-%m-%dT19:00:00Z", "%m/%d/%Y 3:00 PM"),
            *("%d/%m/%Y 3pm", "%d/%m/%Y - 15:00", "15:00 %d/%m/%Y", "%a %Y-%m-%d", "%d/%m/%Y (%a)"),
            *("%Y年%m月%d日", "%Y. %m. %d."),
        )
    },
}


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    path = tmp_path_factory.mktemp("clean") / "clean.csv"
    path.write_text(CLEAN, encoding="utf-8")
    return read_matches(path).matches


@pytest.mark.parametrize("way", SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, clean, way):
    assert clean.loc[0, ["home_team", "home_touches", "home_xg"]].tolist() == [
        "Mélida",
        1034,
        1.166,
    ]
    pd.testing.assert_frame_equal(read(SAVED[way]).matches, clean)


@pytest.mark.parametrize("kind", ["csv", "xlsx", "parquet"])
def test_the_match_table_reads_back_from_each_format(league, tmp_path, kind):
    path = tmp_path / f"matches.{kind}"
    getattr(league, {"xlsx": "to_excel"}.get(kind, f"to_{kind}"))(path)
    pd.testing.assert_frame_equal(read_matches(tmp_path).matches, league, check_like=True)


def test_a_frame_reads_like_the_file_that_it_would_be_saved_as(league, clean):
    messy = pd.DataFrame([line.split(",") for line in LINES[1:]], columns=LINES[0].split(","))
    pd.testing.assert_frame_equal(read_matches(messy).matches, clean)
    pd.testing.assert_frame_equal(read_matches(clean.set_index("date")).matches, clean)
    pd.testing.assert_frame_equal(read_matches(league).matches, league, check_like=True)
    with pytest.raises(InputError, match="DataFrame, row 2, column 'home_goals': '-1"):
        read_matches(league.assign(home_goals=-1))


def test_columns_that_are_known_before_are_kept_for_fixtures_too(read):
    content = (
        f"{HEADER},Travel km,row,rest_home,rest_away\n"
        "2019-08-17,A,B,1,0,310,7,3,4\n2099-08-17,B,A,,,12.5,8,5,6\n"
    ).replace("rest_home,rest_away", "home_rest,away_rest")
    matches = read(content, keep=["travel_km", "row", "rest"]).matches
    kept = matches[["travel_km", "row", "home_rest", "away_rest"]]
    assert kept.to_numpy().tolist() == [[310, 7, 3, 4], [12.5, 8, 5, 6]]
    with pytest.raises(InputError, match="No file has a column 'altitude'"):
        read(content, keep=["altitude"])
    with pytest.raises(InputError, match="not known before"):
        read(content, keep=["home_goals"])


def test_every_sheet_of_matches_is_read(league, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"About": ["My results"]}).to_excel(book, sheet_name="About")
        for season, matches in league[KEYS + GOALS].groupby("season"):
            matches.to_excel(book, sheet_name=season[:4], startrow=2, startcol=1, index=False)
    matches, notes = read_matches(tmp_path / "book.xlsx")
    assert matches.equals(league[[*KEYS, *GOALS, "neutral"]])
    assert "sheet 'About'" in notes[0].examples[0]


def test_an_unnamed_column_of_a_workbook_changes_nothing(clean, tmp_path):
    clean.assign(**{"": 7}).to_excel(tmp_path / "book.xlsx", index=False)
    pd.testing.assert_frame_equal(read_matches(tmp_path).matches, clean)


@pytest.mark.parametrize("cells", [("1034", "1,034"), ("65.5", "65,5")])
def test_an_unquoted_comma_costs_the_rows_statistics(read, clean, cells):
    matches, notes = read(CLEAN.replace(*cells))
    assert matches.iloc[0].dropna().index.tolist() == [*KEYS, *GOALS, "neutral"]
    assert matches[1:].equals(clean[1:])
    assert "unquoted comma" in notes[-1].reason


@pytest.mark.parametrize("prices", ["+150,+230,+190", "45%,28%,27%"])
def test_prices_that_are_not_decimal_are_blanked(read, prices):
    matches, [note] = read(f"{HEADER},{','.join(ODDS)}\n2019-08-17,A,B,1,0,{prices}\n")
    assert "odds_home" not in matches and "not decimal odds" in note.reason


def test_a_score_dated_in_the_future_is_never_a_result(read):
    content = f"{HEADER},HS,AS\n2019-08-17,A,B,1,0,9,8\n2091-08-24,B,A,0,0,0,0\n"
    matches, [note] = read(content, today=date(2019, 1, 1))
    assert matches[["home_goals", "home_shots"]].notna().sum().tolist() == [1, 1]
    assert (len(matches), note.count) == (2, 1) and "2091-08-24" in note.examples[0]


def test_a_league_may_be_given_by_name(read, pitchcast, tmp_path):
    matches, _ = read(f"Competition,{HEADER}\nLa Liga,2019-08-17,A,B,1,0\n,2019-08-24,B,A,1,0\n")
    assert set(matches["league"]) == {"SP1"}
    read(CLEAN)
    assert set(pitchcast("matches", tmp_path, "--league=La Liga", "--csv").table.league) == {"SP1"}


def test_the_sites_layouts_are_recognised(read, league):
    table = fixturedownload_table(league)
    for content in (football_data_csv(league), table.to_csv(), table.to_html()):
        assert read(content, league="E0").matches[KEYS + GOALS].equals(league[KEYS + GOALS])


def test_prices_come_as_a_set_from_the_best_bookmaker_that_has_them(read):
    matches, _ = read(
        "Div,Date,HomeTeam,AwayTeam,FTHG,FTAG,WHH,WHD,WHA,B365H,B365D,B365A,BbAvH,BbAvD,BbAvA,"
        "PSCH,PSCD,PSCA,AvgCH,AvgCD,AvgCA,BbAv>2.5,BbAv<2.5,VCH,VCD,VCA\n"
        "E0,01/08/15,A,B,1,0,4,4,4,3,3,3,2,2,2,6,6,6,5,5,5,1.8,2.1,9,9,9\n"
        "E0,02/08/15,C,D,1,0,4,4,4,3,3,3,2,,2,6,6,6,5,0,5,,,9,9,9\n"
        "E0,03/08/15,E,F,1,0,4,4,4,,,,,,,,,,,,,,,9,9,9\n"
    )
    assert matches[ODDS].to_numpy().tolist() == [[2] * 3, [3] * 3, [4] * 3]
    assert matches[CLOSING_ODDS].fillna(0).to_numpy().tolist() == [[5] * 3, [6] * 3, [0] * 3]
    assert matches.loc[0, TOTALS_ODDS].tolist() == [1.8, 2.1]


@pytest.mark.parametrize(
    ("country", "name", "code"),
    [
        ("Brazil", "Serie A", "BRA"),
        ("Italy", "serie b", "I2"),
        ("Ecuador", "Serie A", "Ecuador Serie A"),
    ],
)
def test_the_country_settles_a_leagues_name(read, country, name, code):
    content = f"Country,League,Date,Home,Away,HG,AG\n{country},{name},17/08/2019,A,B,1,0\n"
    assert read(content).matches["league"].tolist() == [code]


def test_columns_maps_any_other_header(read):
    content = "Dag;Thuis;Uit;Uitslag;Date\n17.08.2019;A;B;2:1 (0:0);saved in May\n"
    with pytest.raises(InputError, match=r"no column for home_team, away_team.*'Thuis'.*columns"):
        read(content)
    columns = {"date": "Dag", "home_team": "Thuis", "away_team": "uit", "score": "Uitslag"}
    assert read(content, columns=columns).matches.loc[0, GOALS].tolist() == [2, 1]
    with pytest.raises(InputError, match="our name first"):
        read(content, columns={"Heim": "home_team"})


def test_own_statistics_and_outside_forecasts_are_kept(read):
    matches, notes = read(
        f"{HEADER},Home Big Chances,Away Big Chances,home_coach,away_coach,p_home,p_draw,p_away\n"
        "2019-08-17,A,B,1,0,-3,2,Ann,Bo,50%,30%,20%\n"
    )
    assert matches.iloc[0, 7:-1].to_dict() == {
        **{"home_big_chances": -3, "away_big_chances": 2},
        **{"p_home": 0.5, "p_draw": 0.3, "p_away": 0.2},
    }
    assert notes[0].count == 2


@pytest.mark.parametrize(
    ("days", "reason"),
    [
        (["01/02/2020", "03/02/2020"], "row 2.*matches.date_order"),
        (["13/02/2020", "14/02/2020", "02/15/2020"], "row 4.*the other way round"),
        (["19-08-10", "19-08-17", "19-08-24"], "may begin with the year"),
        ([*(f"2020-0{month}-02" for month in range(1, 6)), "13/02/2020"], "swapped"),
        (["31/02/2020"], "not a date"),
        (["Aug 2020"], "not a date"),
    ],
)
def test_dates_are_never_guessed(read, days, reason):
    with pytest.raises(InputError, match=reason):
        read("\n".join([HEADER, *(f"{day},A{at},B{at},1,0" for at, day in enumerate(days))]))


@pytest.mark.parametrize(("order", "month"), [("day_first", 2), ("month_first", 1)])
def test_date_order_settles_an_unclear_file(read, order, month):
    assert read(f"{HEADER}\n01/02/2020,A,B,1,0", date_order=order).matches.date[0].month == month


def test_all_errors_are_named_in_one_pass(tmp_path):
    rows = [
        "A,B,-1,0",
        "C,D,1,0.5",
        "Spurs,Tottenham,1,0",
        "E,F,1,0",
        "E,F,2,0",
        "G,H,1,",
        "I,,1,1",
    ]
    (tmp_path / "a.csv").write_text("\n".join([HEADER, *(f"2019-08-17,{row}" for row in rows)]))
    (tmp_path / "b.csv").write_text("Date,Home,Away,Result\n2019-08-17,K,L,04-Jan\n")
    (tmp_path / "c.csv").write_text("")
    with pytest.raises(InputError) as error:
        read_matches(tmp_path)
    for part in (
        "a.csv, row 2, column 'home_goals': '-1'",
        "a.csv, row 3, column 'away_goals': '0.5'",
        "a.csv, row 4, column 'away_team'",
        "a.csv, row 6, column 'home_goals' has 2",
        "a.csv, row 7, column 'away_goals'",
        "a.csv, row 8, column 'away_team'",
        "b.csv, row 2, column 'Result': '04-Jan'",
        "spreadsheet has turned",
        "c.csv is empty",
    ):
        assert part in str(error.value)


@pytest.mark.parametrize("score", ["Jan-00", "04/01/2019", "2019-01-04 00:00:00", "43469", "04:01"])
def test_a_score_that_became_a_date_is_an_error(read, score):
    with pytest.raises(InputError, match="spreadsheet"):
        read(f"date,home,away,score\n2019-08-17,A,B,{score}\n")


def test_only_a_coming_match_without_a_score_is_a_fixture(read):
    content = f"{HEADER}\n2019-08-16,A,B,,\n2019-08-17,C,D,,\nTBC,E,F,,\n"
    matches, notes = read(content, today=date(2019, 8, 17))
    assert matches["home_team"].tolist() == ["C"]
    assert [(note.action, note.count) for note in notes] == [("dropped", 1)] * 2
    assert read(content).matches.empty


def test_folders_and_patterns_give_each_file_once(tmp_path):
    folder = tmp_path / "[old]" / "2019"
    folder.mkdir(parents=True)
    (folder / "a.csv").write_text(CLEAN, encoding="utf-8")
    for clutter in ("notes.txt", "~$a.xlsx", "._a.csv"):
        (folder / clutter).write_text("clutter")
    matches, notes = read_matches([tmp_path, folder / "a.csv", tmp_path / "**" / "a.csv"])
    assert (len(matches), notes) == (3, [])
    with pytest.raises(InputError, match=r"b\*\.csv is not a file"):
        read_matches(tmp_path / "b*.csv")


def test_hostile_names_stay_text_and_our_csv_reads_back(pitchcast, tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text(
        f"{HEADER},home_edge,away_edge\n2019-08-17,=1+1,<script>,1,0,-2,2\n"
        "2019-08-18,[red]A\x1b[2J,@x,1,0,0,0\n2019-08-18,[red]A\x1b[2J,@x,1,0,0,0\n"
    )
    summary, printed = pitchcast("matches", path), pitchcast("matches", path, "--csv")
    assert "[red]A" in summary.out and "\x1b" not in summary.out + printed.out + printed.err
    assert "'=1+1,<script>,1,0,-2,2" in printed.out
    original = read_matches(path).matches
    path.write_text(printed.out)
    assert read_matches(path).matches.equals(original)
    assert original["home_team"][0] == "=1+1"


def test_any_table_can_be_read_as_text(tmp_path):
    (tmp_path / "wins.csv").write_text("Wins, by club\n\nClub;Wins\nA;1,5\n;\nB\n")
    table = read_table(tmp_path / "wins.csv", {"club", "wins"}.__contains__)
    assert (table.header, table.column(1), table.row_numbers) == (
        ["Club", "Wins"],
        ["1,5", ""],
        [4, 6],
    )
