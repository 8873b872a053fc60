"""Files in the shapes that publishers and their users give them."""

import io
import json
from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest
import yaml
from openpyxl import Workbook
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.matches.schema import AFTERMATH, GOALS, KEYS
from pitchcast.pipeline.sources import read_matches
from support import shapes
from support.samples import HEADER
from support.shapes import MATCHES, SHAPES, Match, sides, table

RESULTS = [[pd.Timestamp(m.date), *m[1:]] for m in MATCHES]
TABLES = [name for name, (content, _) in SHAPES.items() if content[0] not in "[{"]


def results(matches):
    return matches[[*KEYS[2:], *GOALS]].to_numpy().tolist()


def ending(reading):
    """The first match's goals and all that followed them."""
    known = reading.matches.iloc[0].reindex([*GOALS, *AFTERMATH]).dropna()
    return [value for value in known.tolist() if value is not False and value is not np.False_]


def advised_columns(error):
    return yaml.safe_load(str(error.value).rpartition("matches: ")[2])["columns"]


@pytest.mark.parametrize("shape", SHAPES)
def test_a_published_shape_needs_no_mapping(read, shape):
    content, more = SHAPES[shape]
    matches = read(content).matches
    assert results(matches) == RESULTS
    usual = {"league": "Unnamed", "season": "2024/25", "neutral": False}
    assert matches.drop(columns=[*KEYS[2:], *GOALS]).iloc[0].to_dict() == usual | more
    pd.testing.assert_frame_equal(read_matches(matches).matches, matches)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_shape_survives_pandas_and_a_spreadsheet(read, shape):
    content = SHAPES[shape][0]
    if shape in TABLES:
        frame = pd.read_csv(io.StringIO(content), sep=None, engine="python")
    else:
        records = json.loads(content)
        while isinstance(records, dict):
            records = list(records.values())[-1]
        frame = pd.json_normalize(records, "matches" if "rounds" in shape else None)
    saved = "Results\r\n\r\n" + frame.to_csv(sep=";", decimal=",", index=False)
    for matches in (read_matches(frame).matches, read(saved.encode("utf-16")).matches):
        assert results(matches) == RESULTS


@pytest.mark.parametrize(
    ("score", "expected"),
    [
        ("(4) 1\u20131 (3)", [1, 1, 4, 3, "home"]),
        ("3-3 (PK4-5)", [3, 3, 4, 5, "away"]),
        ("0-0(4PK2)", [0, 0, 4, 2, "home"]),
        ("1-1 (3-4)", [1, 1, 3, 4, "away"]),
        ("1-1 (1-0)", [1, 1]),
        ("2-1 aet", [2, 1, True, 2, 1]),
        ("1-1 a.e.t. (5-4 pens)", [1, 1, True, 1, 1, 5, 4, "home"]),
    ],
)
def test_a_shoot_out_is_a_draw(read, score, expected):
    reading = read(f"Date,Home,Score,Away\n2024-11-02,A,{score},B\n2024-11-03,C,(*),D\n")
    assert (len(reading.matches), ending(reading)) == (1, expected)
    assert read_matches(reading.matches).matches.equals(reading.matches)


def test_goals_are_those_after_90_minutes_where_a_file_gives_them(read):
    after_120, with_kicks = Match(17, "A", "B", 2, 2), Match(17, "A", "B", 6, 5)
    extra, kicks = sides(1, 1), sides(4, 3)
    for record in (
        shapes.api_football(after_120, "PEN", fulltime=sides(1, 1), extratime=extra, penalty=kicks),
        shapes.football_data_org(
            with_kicks, regularTime=sides(1, 1), extraTime=extra, penalties=kicks
        ),
        shapes.football_data_org(with_kicks, extraTime=extra, penalties=kicks),
        shapes.openfootball(Match(17, "A", "B", 1, 1), et=[2, 2], p=[4, 3]),
    ):
        assert ending(read(json.dumps([record]))) == [1, 1, True, 2, 2, 4, 3, "home"]
    footballcsv = "Date,Team 1,FT,Team 2,ET,P\n2024-08-17,A,1-1 (*),B,2-2 (a.e.t.),4-3 (pen.)\n"
    assert ending(read(footballcsv)) == [1, 1, True, 2, 2, 4, 3, "home"]
    engsoccerdata = "Date,home,visitor,hgoal,vgoal,aet,pens\n2024-08-17,A,Bo,2,2,yes,5-4 Bo\n"
    assert ending(read(engsoccerdata)) == [2, 2, True, 2, 2, 4, 5, "away"]


def test_penalties_during_play_are_a_statistic(read):
    matches = read(
        table(f"{HEADER},home_penalties,away_penalties", "{d},{h},{a},{x},{y},1,0")
    ).matches
    assert matches.columns[7:].tolist() == ["home_penalties", "away_penalties", "neutral"]


@pytest.mark.parametrize(
    ("column", "done", "not_done"),
    [
        ("finished", "True", "False"),
        ("status", "FT", "Abandoned"),
        ("status", "Finished", "Postponed"),
        ("status", "", "1H"),
        ("상태", "종료", "예정"),
    ],
)
def test_only_a_finished_match_is_a_result(read, column, done, not_done):
    content = (
        f"{HEADER},HS,AS,{column}\n2024-08-17,A,B,1,0,9,8,{done}\n2024-08-24,B,A,0,0,0,0,{not_done}"
    )
    matches, notes = read(content, today=date(2024, 8, 20))
    assert matches[["home_goals", "home_shots"]].count().tolist() == [1, 1]
    assert len(matches) == (1 if not_done == "Abandoned" else 2)
    assert not_done in notes[0].examples[0]


def test_an_unknown_status_is_not_guessed(read):
    content = f"{HEADER},status\n2024-08-17,A,B,1,0,FT\n2024-08-24,B,A,0,0,XQ\n"
    with pytest.raises(InputError, match="row 3, column 'status': 'XQ'") as error:
        read(content)
    assert "columns: {status: ''}" in str(error.value)
    assert read(content, columns={"status": ""}).matches["home_goals"].count() == 2


def test_places_in_a_draw_are_not_clubs(read):
    rows = ["1A,3D/E/F", "Winner Group B,Norland", "Norland,", "2A,Norland"]
    content = "\n".join([HEADER, "2024-01-10,2A,Sudmark,1,0", *(f"2099-01-10,{r},," for r in rows)])
    assert read(content).matches["home_team"].tolist() == ["2A", "2A"]


def test_an_id_stands_in_for_a_missing_name(read):
    content = (
        "date,home_club_id,away_club_id,home_club_name,away_club_name,home_goals,away_goals\n"
        "2024-08-17,1,7,Alderby,,1,0\n2024-08-24,7,1,,,0,0\n"
    )
    assert read(content).matches["away_team"].tolist() == ["Club 7", "Alderby"]


TEAM_HEADER = "Date,Time,Venue,GF,GA,Opponent,Poss,Team"
TEAM_ROWS = (
    f"{TEAM_HEADER}\n2024-08-10,15:00,Neutral,2 (2),2 (3),Alderby,59,Brackwater\n",
    f"{TEAM_HEADER}\n2024-08-10,15:00,Neutral,2 (3),2 (2),Brackwater,41,Alderby\n",
)


def test_each_teams_own_file_gives_its_own_side(tmp_path):
    for number, content in enumerate(TEAM_ROWS):
        (tmp_path / f"{number}.csv").write_text(content)
    reading = read_matches(tmp_path)
    shown = ["home_team", "home_possession", "away_possession", "neutral"]
    assert reading.matches[shown].to_numpy().tolist() == [["Alderby", 41, 59, True]]
    assert ending(reading) == [2, 2, 3, 2, "home"]


def test_a_teams_rows_mapped_as_matches_still_count_once(read):
    columns = {"home_team": "team", "away_team": "opponent", "home_goals": "gf", "away_goals": "ga"}
    content = SHAPES["FBref, a row for each team"][0]
    assert results(read(content, columns=columns).matches) == RESULTS


@pytest.mark.parametrize(("lacking", "called"), [("Team", "Who"), ("Venue", "Where")])
def test_a_teams_rows_need_its_name_and_the_venue(read, lacking, called):
    content = TEAM_ROWS[0].replace(lacking, called)
    with pytest.raises(InputError, match=f"a row for each team.*{lacking.lower()}: YOUR NAME"):
        read(content)
    assert len(read(content, columns={lacking.lower(): called}).matches) == 1


@pytest.mark.parametrize(
    "content",
    [
        table("Dag,Thuis,Uit,Uitslag", "{d},{h},{a},{x}-{y}"),
        table("date,home,away,result,wynik", "{d},{h},{a},,{x}:{y}"),
        table("date,home,away,attendance,mål hem,mål borta", "{d},{h},{a},900,{x},{y}"),
    ],
)
def test_the_columns_line_of_an_error_settles_it(read, content):
    with pytest.raises(InputError) as error:
        read(content)
    assert results(read(content, columns=advised_columns(error)).matches) == RESULTS


def test_past_matches_with_no_goals_are_an_error_that_shows_the_mapping(read):
    content = table("Match Date,Home,Away,Referee", "{d},{h},{a},A Ref")
    with pytest.raises(InputError, match=r"'Match Date' as date.*ignored 'Referee'"):
        read(content)
    assert len(read(content, today=date(2024, 1, 1)).matches) == 3


def test_a_file_that_cannot_be_football_is_refused(league):
    league = league[[*KEYS, *GOALS]]
    turned = league.set_axis([*KEYS[:3], "away_team", "home_team", *GOALS[::-1]], axis=1)
    with pytest.raises(InputError, match="twice, once each way round"):
        read_matches(pd.concat([league, turned]))
    unplayed = league.copy()
    unplayed.loc[111:, GOALS] = 0
    with pytest.raises(InputError, match=r"the last \d+ results.*all 0-0"):
        read_matches(unplayed)
    copies = [league.assign(date=league["date"] + pd.Timedelta(days=2 * n)) for n in range(7)]
    with pytest.raises(InputError, match="E0 2006/07 has 70 matches for each of its 6 clubs"):
        read_matches(pd.concat(copies))


@pytest.mark.parametrize(
    ("encoding", "clubs"),
    [
        ("cp949", ["한빛", "누리", "가람"]),
        ("cp932", ["青葉", "白川", "みどりFC"]),
        ("cp1251", ["Заря", "Волна", "Маяк"]),
        ("cp1254", ["Yeşilköy", "Dağspor", "Kas\u0131mova"]),
        ("cp1252", ["Köln", "Mainz", "Bochum"]),
        ("cp1252", ["Bodø", "Åby", "Brønd"]),
        ("cp1252", ["Sant Julià de Lòria", "Encamp", "Ordino"]),
        ("cp932", ["FC青葉", "FCシラカワ", "SCミドリ"]),
        ("cp1252", ["Grêmio", "São Paulo", "Goiás"]),
        ("cp1252", ["Þór", "Víkingur", "Breiðablik"]),
    ],
)
def test_an_encoding_is_detected_and_named(read, encoding, clubs):
    rows = [f"2019-03-0{at + 1},{clubs[at]},{clubs[at - 1]},1,0" for at in range(3)]
    matches, [note] = read("\n".join([HEADER, *rows]).encode(encoding))
    assert matches["home_team"].tolist() == clubs
    assert encoding[2:] in note.reason


def test_the_setting_overrules_detection(read):
    content = f"{HEADER}\n2019-03-01,Łódź,Śląsk,1,0".encode("cp1250")
    assert read(content, encoding="cp1250").matches["home_team"][0] == "Łódź"
    with pytest.raises(InputError, match="not an encoding"):
        read(content, encoding="polish")


def test_a_stray_byte_does_not_garble_a_file(read):
    content = f"{HEADER},referee\n2019-03-01,한빛,누리,1,0,Ref\n".encode()
    assert read(content.replace(b"Ref", b"\xa0Ref")).matches["home_team"][0] == "한빛"
    with pytest.raises(InputError, match=r"(?s)not text in the file's encoding.*row 2"):
        read(content.replace(b",1,0", b"\xa0,1,0"))


def workbook(row, **settings):
    book, saved = Workbook(), io.BytesIO()
    for name, value in settings.items():
        setattr(book, name, value)
    book.active.append(HEADER.split(","))
    book.active.append(row)
    book.save(saved)
    return saved.getvalue()


def test_a_workbook_counts_days_from_its_own_epoch(read):
    content = workbook([43854, "A", "B", 1, 0], epoch=CALENDAR_MAC_1904)
    assert read(content).matches["date"][0] == pd.Timestamp("2024-01-25")


def test_formulas_without_values_are_named(read):
    with pytest.raises(InputError, match="'home_goals', has formulas that were never calculated"):
        read(workbook([datetime(2024, 1, 25), "A", "B", "=1+1", "=0"]))


def test_the_command_shows_what_it_took_and_all_that_it_ignored(pitchcast, tmp_path):
    (tmp_path / "spi.csv").write_text(SHAPES["FiveThirtyEight"][0])
    shown = [line.split() for line in pitchcast("matches", tmp_path).out.splitlines()]
    assert ["home_goals", "score1"] in shown and ["p_draw", "probtie"] in shown
    [ignored] = [line[2:] for line in shown if line[:2] == ["Ignored", "columns:"]]
    assert len(ignored) == 9

    summary = json.loads(pitchcast("matches", tmp_path, "--json").out)
    assert (summary["matches"], summary["leagues"][0]["league"]) == (3, "E0")
    assert summary["columns"][str(tmp_path / "spi.csv")]["away_team"] == "team2"
    assert "spi1" in summary["ignored"][str(tmp_path / "spi.csv")]
