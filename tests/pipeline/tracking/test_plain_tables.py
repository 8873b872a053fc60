from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.tracking import columns, recording
from support.tracking import assert_masses_are_among, positions_table


@pytest.fixture
def rows():
    return positions_table().query("time < 5").reset_index(drop=True)


@pytest.fixture(params=["cell by cell", "in bulk"])
def either_size(request, monkeypatch):
    if request.param == "in bulk":
        monkeypatch.setattr(columns, "_BULK_BYTES", 0)


def test_four_players_give_the_worked_example(analyse, tmp_path):
    path = tmp_path / "four.csv"
    path.write_text("time,player,team,x,y\n0,a,A,0,0\n0,b,A,20,0\n0,c,B,3,0\n0,d,B,0,4\n")
    result = analyse(path, players_at_start=[2, 2], options={"mass.effect": "kappa"})
    first = pd.read_csv(result.folder / "tables" / "player_mass.csv").iloc[0]
    effects = ["log_mass", "log_lambda", "log_kappa", "log_lambda_all", "log_kappa_all"]
    assert first[effects].tolist() == [0.117204, 0.463778, 0.117204, 0.308471, 0.135184]


@pytest.mark.parametrize(
    ("unit", "per_metre", "shift"),
    [
        ("m", (1, 1), 0),
        ("m", (1, 1), 1),
        ("cm", (100, 100), 0),
        ("yd", (1 / 0.9144, 1 / 0.9144), 1),
        ("fraction", (1 / 105, 1 / 68), 1),
        ("percent", (100 / 105, 100 / 68), 1),
    ],
)
def test_any_unit_and_origin_give_the_same_masses(analyse, rows, unit, per_metre, shift):
    theirs = rows.copy()
    theirs[["x", "y"]] = (rows[["x", "y"]] + shift * np.array([52.5, 34])) * np.array(per_metre)
    assert_masses_are_among(analyse(theirs, unit=unit).tables["player_mass"], rows, 2, 3)


@pytest.mark.parametrize(
    "distort",
    [
        lambda x, y: (x * 100, y * 100),
        lambda x, y: (x / 105 + 0.5, y / 68 + 0.5),
        lambda x, y: (x / 1.05 + 50, y / 0.68 + 50),
        lambda x, y: (y, x),
    ],
    ids=["centimetres", "fractions", "percent", "swapped"],
)
def test_undeclared_units_and_swapped_axes_are_refused(analyse, rows, distort):
    rows["x"], rows["y"] = distort(rows["x"], rows["y"])
    with pytest.raises(InputError, match=r"does not fit a pitch.*tracking\.unit"):
        analyse(rows)


@pytest.mark.parametrize("origin", [(0, 0), (52.5, 34)], ids=["centre", "corner"])
def test_yards_are_refused_until_the_heading_or_the_config_names_them(analyse, origin):
    rows = positions_table()
    yards = rows.assign(x=(rows["x"] + origin[0]) / 0.9144, y=(rows["y"] + origin[1]) / 0.9144)
    with pytest.raises(InputError, match=r"tracking\.unit"):
        analyse(yards)
    headed = yards.rename(columns={"x": "X (yards)", "y": "Y (yards)"})
    assert_masses_are_among(analyse(headed).tables["player_mass"], rows, 2, 3)


def test_a_short_clip_of_no_stated_unit_is_never_read_in_silence(analyse, rows, caplog):
    analyse(rows, unit="m")
    assert "yards" not in caplog.text
    analyse(rows.query("time == 0 and period == 1"))
    assert "too short to rule out yards" in caplog.text


@pytest.mark.parametrize("rate", [2, 10, 50])
def test_frame_numbers_are_refused_until_their_rate_is_given(analyse, rate):
    rows = positions_table()
    frames = rows.assign(time=(rows["time"] * rate).astype(int))
    with pytest.raises(InputError, match=r"counted frames.*tracking\.frames_per_second"):
        analyse(frames)
    masses = analyse(frames, frames_per_second=rate).tables["player_mass"]
    assert_masses_are_among(masses, rows, 2, 3.5)


@pytest.mark.parametrize("step", [1, 10])
def test_whole_seconds_are_not_taken_for_frame_numbers(analyse, step):
    rows = positions_table().query(f"time % {step} == 0")
    assert_masses_are_among(analyse(rows).tables["player_mass"], rows, 2, 30)


@pytest.mark.usefixtures("either_size")
def test_a_spreadsheet_s_export_gives_the_same_masses(analyse, rows, tmp_path):
    untidy = rows.sample(frac=1, random_state=0)
    untidy["time"] = [f"00:{time:04.1f}" for time in untidy["time"]]
    untidy.loc[untidy.index[-50:], "team"] = untidy["team"].str.upper() + " "
    untidy.columns = ["Half", "Time [s]", "Player Name", "Team", "Role", "X (m)", "Y (m)"]
    body = untidy.to_csv(sep=";", decimal=",", index=False, lineterminator="\r\n")
    path = tmp_path / "export.csv"
    path.write_bytes(f"Cup final\r\n\r\n{body}\r\n;;;;;;\r\n".encode("utf-8-sig"))
    assert_masses_are_among(analyse(path).tables["player_mass"], rows, 1, 4.5)


@pytest.mark.usefixtures("either_size")
@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("x", "left", "row 7: x is 'left'. Expected a number"),
        ("y", "inf", "row 7: y is 'inf'"),
        ("time", "", "row 7: time is ''"),
        ("time", "2700000", "row 7: .* not milliseconds"),
        ("period", "0", "row 7: period is '0'"),
        ("player", "", "row 7: player is ''"),
        ("team", "Greens", "has 3: Blues, Greens, Reds"),
    ],
)
def test_a_bad_cell_is_located(analyse, rows, column, value, message):
    rows = rows.astype(str)
    rows.loc[5, column] = value
    with pytest.raises(InputError, match=message):
        analyse(rows)


@pytest.mark.usefixtures("either_size")
@pytest.mark.parametrize("blank", ["", "  ", "\t", ",,", " ," * 20])
@pytest.mark.parametrize("place", [1, 3])
def test_blank_rows_change_nothing_but_row_numbers(analyse, rows, tmp_path, blank, place):
    lines = rows.to_csv(index=False).splitlines()
    lines.insert(place, blank)
    (path := tmp_path / "gappy.csv").write_text("\n".join([*lines, blank]))
    assert_masses_are_among(analyse(path).tables["player_mass"], rows, 1, 4.5)
    lines[6] += "left"
    path.write_text("\n".join(lines))
    with pytest.raises(InputError, match="row 7: y is"):
        analyse(path)


def test_a_missing_column_is_named(analyse, rows):
    with pytest.raises(InputError, match=r"no column for team.*its header is: period, time"):
        analyse(rows.drop(columns="team"))


def test_a_clock_that_restarts_needs_periods(analyse, rows):
    with pytest.raises(InputError, match=r"row 2: .* add a 'period' column"):
        analyse(rows.drop(columns="period"))


@pytest.mark.usefixtures("either_size")
def test_decimal_commas_with_three_places_are_not_thousands(analyse, rows, tmp_path):
    rows = rows.query("time >= 1")
    rows.to_csv(tmp_path / "three.csv", sep=";", decimal=",", float_format="%.3f")
    assert_masses_are_among(analyse(tmp_path / "three.csv").tables["player_mass"], rows, 1, 4.5)


@pytest.mark.usefixtures("either_size")
def test_a_data_frame_s_durations_and_repeated_headers_are_read(analyse, rows, tmp_path):
    timed = rows.assign(time=pd.to_timedelta(rows["time"], unit="s"))
    halves = (half.to_csv(index=False) for _, half in timed.groupby("period"))
    (tmp_path / "both.csv").write_text("".join(halves))
    assert_masses_are_among(analyse(tmp_path / "both.csv").tables["player_mass"], rows, 2, 4.5)


def test_no_sheet_of_positions_is_passed_over(analyse, rows, tmp_path):
    with pd.ExcelWriter(tmp_path / "halves.xlsx") as book:
        for period, half in rows.groupby("period"):
            half.to_excel(book, sheet_name=f"Half {period}")
    with pytest.raises(InputError, match=r"'Half 1' and .*'Half 2' both have times"):
        analyse(tmp_path / "halves.xlsx")


def test_too_many_names_are_refused(analyse, rows, monkeypatch):
    monkeypatch.setattr(columns, "NAMES", replace(columns.NAMES, most=22))
    with pytest.raises(InputError, match="player: over the limit of 22 names"):
        analyse(rows, options={"cache": False})


def test_other_words_for_shirts_shots_and_cards_are_known(analyse, rows, counts):
    events = pd.DataFrame(
        [[1, 2, "Red 9", "Missed Shots", ""], [2, 2, "Red 9", "CARD", "RED"]],
        columns=["period", "time", "player", "type", "subtype"],
    )
    result = analyse(rows.rename(columns={"player": "Shirt Number"}), events)
    assert counts(result, "Shots among") == counts(result, "Players who left") == 1


@pytest.mark.usefixtures("either_size")
def test_officials_and_repeats_are_left_out_and_reported(analyse, rows):
    referee = rows[rows["player"] == "ball"].assign(player="A. Whistle", team="Referee")
    result = analyse(pd.concat([rows, referee, rows.head(3)]))
    assert_masses_are_among(result.tables["player_mass"], rows, 1, 0)
    remarks = str([section.items for section in result.sections])
    assert "20 rows of officials" in remarks
    assert "3 repeated rows" in remarks


def test_shirt_numbers_are_told_apart_by_team(analyse, rows):
    rows["player"] = rows["player"].str.split().str[-1]
    events = pd.DataFrame([{"period": 1, "time": 2, "player": 9, "team": "reds", "type": "Shot"}])
    players = analyse(rows, events).tables["mass_by_player"]
    assert len(players) == 22
    assert players.loc[players["shots"] > 0, "player"].tolist() == ["9 (Reds)"]


def test_a_player_may_be_called_ball(analyse, rows):
    players = analyse(rows.replace({"Red 8": "Ball"})).tables["mass_by_player"]
    assert (players["team"] == "Reds").sum() == 11


def test_a_folder_s_positions_and_events_are_found(analyse, rows, tmp_path):
    (folder := tmp_path / "match").mkdir()
    rows.to_csv(folder / "b.csv", index=False)
    rows.head(1).assign(type="shot").to_csv(folder / "a.csv", index=False)
    assert analyse(folder).tables["mass_by_player"]["shots"].sum() == 1
    rows.to_csv(folder / "c.csv", index=False)
    with pytest.raises(InputError, match=r"several files of positions: b\.csv, c\.csv"):
        analyse(folder)


def test_a_changed_file_is_read_again(analyse, rows):
    before = analyse(rows).record["data_hash"]
    rows.loc[0, "x"] += 5
    after = analyse(rows)
    assert after.record["data_hash"] != before
    assert_masses_are_among(after.tables["player_mass"], rows, 1, 0)


def test_too_many_tracks_are_refused_before_they_are_stored(analyse, rows):
    size = int(recording.MAX_CELLS**0.5) + 1
    scattered = rows.sample(size, replace=True, random_state=0)
    with pytest.raises(InputError, match="limit on their product"):
        analyse(
            scattered.assign(
                player=range(size), time=np.arange(size) / 10, team=np.arange(size) % 2
            )
        )


CELLS = st.sampled_from(["", "0", "1", "-3.5", "40", "1e99", "a", "A", "ball", '"', "1:05", "shot"])


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(st.integers(0, 4), st.integers(0, 6), CELLS), max_size=3), st.integers(0, 5)
)
def test_any_damage_gives_masses_or_a_message(analyse, tmp_path, edits, length):
    lines = [
        "1,0,a,A,0,0,pass",
        "1,0,b,B,20,0,shot",
        "1,1,a,A,3,0,red",
        "1,1,b,B,30,4,",
        "1,1,ball,,1,1,",
    ]
    grid = [line.split(",") for line in lines]
    for row, column, cell in edits:
        grid[row][column] = cell
    path = tmp_path / "damaged.csv"
    path.write_text("\n".join(["period,time,player,team,x,y,type", *map(",".join, grid[:length])]))
    try:
        masses = analyse(path, path, players_at_start=[1, 1]).tables["player_mass"]
    except InputError as error:
        assert "damaged.csv" in str(error) or "events file" in str(error)
    else:
        assert masses["log_mass"].notna().any()
