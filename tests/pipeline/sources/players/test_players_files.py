from datetime import date

import pandas as pd
import pytest

from pitchcast.pipeline.config.players import Absence, PlayersSettings
from pitchcast.pipeline.config.sources import MatchesSettings
from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.execution.cache import Cache
from pitchcast.pipeline.sources.players.collection import collect_players
from pitchcast.pipeline.sources.players.names import absent_rows
from pitchcast.pipeline.sources.players.schema import AFTER, KEY, players_table
from support.players import bootstrap_static, league_with_players, star_of, unplayed_from

MATCHES, ALL_PLAYERS = league_with_players(seasons=2)
DAYS = MATCHES["date"].unique()
PLAYERS = ALL_PLAYERS[ALL_PLAYERS["date"] <= DAYS[3]]
DAY = pd.Timedelta(days=1)


def collect(*files, matches=MATCHES, as_of=None, **settings):
    settings = PlayersSettings(files=list(files), **settings)
    cache = Cache(enabled=False)
    data = collect_players(
        settings, MatchesSettings(), matches, "lineups", cache=cache, as_of=as_of
    )
    return data.table, data.notes


def as_people_save_it(path):
    untidy = PLAYERS.assign(
        date=PLAYERS["date"].dt.strftime("%d/%m/%Y"),
        team=PLAYERS["team"].str.upper() + " ",
        home_team=PLAYERS["home_team"].str.lower(),
        player=PLAYERS["player"].astype(float),
        position=PLAYERS["position"].replace({"GK": "Goalkeeper", "MF": "mid"}),
        availability=PLAYERS["availability"].map({0: "0%", 1: "100%"}),
        started=PLAYERS["started"].map({0: "No", 1: "Yes"}),
    ).rename(columns={"team": "Club", "minutes": "Mins", "player": "Player ID"})
    text = pd.concat([untidy, untidy.tail(1)]).to_csv(sep=";", decimal=",", index=False)
    path.write_bytes(f"Our squads\n\n{text}".encode("cp1252"))


@pytest.mark.parametrize(
    "save",
    [
        lambda path: PLAYERS.to_csv(path, index=False),
        lambda path: PLAYERS.to_parquet(path),
        lambda path: PLAYERS.to_excel(path, engine="openpyxl", index=False),
        as_people_save_it,
    ],
)
def test_every_format_gives_the_same_table(save, tmp_path):
    save(tmp_path / "players.xlsx")
    expected = players_table(PLAYERS).sort_values(KEY, ignore_index=True)
    pd.testing.assert_frame_equal(collect(tmp_path / "players.xlsx")[0], expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("date,teem,name,minutes\n2021-08-15,A,X,90", "no column team. Did you mean 'teem'"),
        ("date,team,name\n2021-08-15,A,X", "needs a column availability, started or minutes"),
        ("date,team,name,minutes\n2021-08-15,A,X,900", "at most 150:\n.*row 2, column 'minutes'"),
        ("date,team,name,started\n2021-08-15,A,X,maybe", "1 or 0, or yes or no"),
        ("date,team,name,availability\n2021-08-15,A,X,2", "a chance from 0 to 1"),
        ("date,team,name,minutes\nsoon,A,X,90", "should be a date"),
        ("date,team,name,minutes\n01/02/2022,A,X,90", "row 2, column 'date'.*date_order"),
        ("date,team,name,minutes\n2021-08-15,A,,90", "names no player"),
        ("date,team,name,minutes\n2021-08-15,A,X,90\n2021-08-15,A,X,9", "two different rows"),
        ("date,team,club,name,minutes\n2021-08-15,A,A,X,9", "could both be the column team"),
        ("date,home_team,away_team,team,name,minutes\n2021-08-15,A,B,C,X,9", "neither home_team"),
        ('"The game is being updated."', "save it again"),
        ('{"elements": [{"id": 1}], "teams": []}', "not a whole bootstrap-static file"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(text, message, tmp_path):
    (tmp_path / "players.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        collect(tmp_path / "players.csv")


def test_a_list_of_names_joins_a_table_with_ids():
    team = "E0 Club 02"
    star = star_of(PLAYERS, team)
    typed = pd.DataFrame({"date": DAYS[5], "team": team, "Who": [star[3:].upper(), "Nobody"]})
    columns = {"name": "Who"}
    table, notes = collect(
        typed.assign(availability=0), PLAYERS.rename(columns={"name": "Who"}), columns=columns
    )
    ids = table.loc[table["date"] == DAYS[5], "player"]
    assert set(ids) == {str(PLAYERS.loc[PLAYERS["name"] == star, "player"].iloc[0]), "nobody"}
    assert "'Nobody' is not a player of E0 Club 02" in notes[0].examples[0]


def test_as_of_hides_later_rows_and_what_the_day_will_bring():
    table, _ = collect(PLAYERS, as_of=DAYS[2].date())
    assert table["date"].max() == DAYS[2]
    assert table[AFTER].isna().all(axis=1).equals(table["date"] == DAYS[2])


@pytest.mark.parametrize(("age", "is_used"), [(0, True), (10, True), (11, False), (-1, False)])
def test_news_is_used_only_if_it_was_gathered_shortly_before(age, is_used):
    table, notes = collect(PLAYERS.assign(updated=PLAYERS["date"] - age * DAY))
    assert table["availability"].notna().all() == is_used == (not notes)
    assert table["minutes"].notna().all()


def test_a_snapshot_never_speaks_for_a_match_played_before_it_was_saved(tmp_path):
    saturday, sunday = DAYS[2:4]
    path = tmp_path / "bootstrap-static.json"
    squads = PLAYERS[PLAYERS["date"] >= saturday]
    path.write_bytes(bootstrap_static(squads, saturday - DAY, saturday + 7 * DAY))
    assert collect(path)[0].empty
    table, _ = collect(path, matches=unplayed_from(MATCHES, sunday))
    assert set(table["date"]) == {sunday}
    assert table["transfers_out"].isna().all()
    assert collect(path, matches=unplayed_from(MATCHES, sunday), as_of=date(2021, 8, 1))[0].empty

    path.write_bytes(bootstrap_static(squads, saturday - DAY, saturday))
    table, _ = collect(path)
    expected = players_table(squads).sort_values(KEY, ignore_index=True)
    same = [*KEY, "name", "position", "availability", "price", "selected", "transfers_out"]
    pd.testing.assert_frame_equal(table[same], expected[same])


def test_typed_absences_are_found_by_part_of_a_name():
    matches = MATCHES.assign(home_goals=MATCHES["home_goals"].where(MATCHES["date"] <= DAYS[3]))
    players = players_table(PLAYERS)

    def rows(name, **more):
        return absent_rows([Absence(name=name, **more)], players, matches)

    assert rows("pinoa")["player"].tolist() == ["115"]
    assert len(rows("Fa Pinøa", until=DAYS[7].date())) == 2
    with pytest.raises(InputError, match=r"Did you mean Fa Pinøa \(E0 Club"):
        rows("Fa Pinnoa")
    assert absent_rows([Absence(name="pinoa")], players, MATCHES).empty
    with pytest.raises(InputError, match=r"could be .* or .*Give more"):
        rows("Ab")


def test_the_real_table_and_snapshots(real_data):
    folder = real_data / "recorded-more"
    fixtures = pd.DataFrame(
        {
            "date": pd.to_datetime(["2021-10-30", "2026-08-29", "2026-10-10"]),
            "home_team": ["Tottenham", "Coventry", "Arsenal"],
            "away_team": ["Man United", "Nott'm Forest", "Hull"],
            "home_goals": float("nan"),
        }
    )
    files = "kz4killua_2021_static_10.json.xz", "fpl_bootstrap-static_2026-08-22.json"
    table, _ = collect(*(folder / name for name in files), matches=fixtures)
    assert set(table["team"]) == {"Tottenham", "Man United", "Coventry", "Nott'm Forest"}
    assert set(table["updated"].astype("str")) == {"2021-10-29", "2026-08-21"}
    known = pd.read_parquet(real_data / "epl-players.parquet")
    known = known[known["date"] == date(2021, 10, 30)].astype({"player": "str"})
    both = table.merge(known, on=["team", "player"])
    assert len(both) > 50
    assert both["availability_x"].equals(both["availability_y"])
    with pytest.raises(InputError, match="not a whole bootstrap-static"):
        collect(folder / "kz4killua_2020_static_10_no-availability.json.xz")


def test_one_columns_decimal_commas_show_what_anothers_points_mean(tmp_path):
    (tmp_path / "a.csv").write_text("date;team;name;price;selected\n2021-08-15;A;X;4,5;107.664")
    assert collect(tmp_path / "a.csv")[0][["price", "selected"]].iloc[0].tolist() == [4.5, 107664]
