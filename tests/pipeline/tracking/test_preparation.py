"""Halves, substitutions, red cards, gaps and the ball."""

import numpy as np
import pandas as pd
import pytest

from pitchcast.pipeline.config.tracking import TrackingSettings
from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.tracking.loading import load, locate
from support.tracking import MATCH, NAMES, assert_masses_are_among, during


def frames_without_mass(result):
    known = result.tables["player_mass"].groupby(["period", "time"])["log_mass"].count()
    return known.index[known == 0].tolist()


def prepared(tmp_path, rows, events=None):
    rows.to_csv(tmp_path / "positions.csv", index=False)
    if events is not None:
        events.to_csv(tmp_path / "events.csv", index=False)
    settings = TrackingSettings(path=tmp_path)
    return load(locate(settings), settings, seed=0)


def test_a_short_gap_is_filled_and_a_long_one_is_not(analyse, counts, rows):
    short, long = during(rows, "Red 5", 1, 10, 10), during(rows, "Blue 2", 1, 20, 20.5)
    result = analyse(rows[~short & ~long])
    assert frames_without_mass(result) == [(1, 20), (1, 20.5)]
    assert counts(result, "Player positions filled") == 1
    rows.loc[short, ["x", "y"]] = (
        rows.loc[during(rows, "Red 5", 1, 9.5, 10.5) & ~short, ["x", "y"]].mean().to_numpy()
    )
    assert_masses_are_among(result.tables["player_mass"], rows, 1, 10)


def test_nothing_is_filled_across_half_time(analyse, rows):
    rows.loc[rows["period"] == 2, "time"] += 80
    result = analyse(rows[~during(rows, "Red 5", 2, 80, 80)])
    assert frames_without_mass(result) == [(2, 80)]


@pytest.mark.parametrize(
    ("comes_on", "lost"), [(30.5, []), (31.5, [(2, 30.5), (2, 31)]), (30, [(2, 30)])]
)
def test_a_substitution_costs_only_its_gap_or_overlap(analyse, counts, rows, comes_on, lost):
    substitute = rows[during(rows, "Red 9", 2, comes_on)].assign(player="Red 14")
    rows = pd.concat([rows[~during(rows, "Red 9", 2, 30.5)], substitute])
    result = analyse(rows)
    assert frames_without_mass(result) == lost
    assert counts(result, "Players who came on") == 1
    assert_masses_are_among(result.tables["player_mass"], rows, 2, 40)


def test_a_player_who_vanishes_has_left_and_the_user_is_warned(analyse, rows, caplog):
    rows = rows[~during(rows, "Blue 4", 1, 50) & ~during(rows, "Blue 4", 2)]
    # A later substitution that briefly shows eleven must not undo that.
    substitute = rows[during(rows, "Blue 9", 2, 10)].assign(player="Blue 14")
    rows = pd.concat([rows[~during(rows, "Blue 9", 2, 10.5)], substitute])
    result = analyse(rows)
    assert frames_without_mass(result) == [(2, 10)]
    assert_masses_are_among(result.tables["player_mass"], rows, 1, 50)
    assert "no red card" in caplog.text


@pytest.mark.parametrize("time", [5, 70])
def test_a_dismissed_player_stops_counting_though_still_tracked(analyse, rows, caplog, time):
    card = pd.DataFrame([{"period": 2, "time": time, "player": "Blue 4", "type": "Red card"}])
    result = analyse(rows, card)
    assert frames_without_mass(result) == []
    left = rows[~during(rows, "Blue 4", 2, time)]
    for moment in (time - 0.5, time, 79.5):
        assert_masses_are_among(result.tables["player_mass"], left, 2, moment)
    assert "no red card" not in caplog.text


def test_tracks_lost_at_the_start_or_the_end_are_not_dismissals(analyse, rows):
    result = analyse(rows[~during(rows, "Red 2", 1, 0, 0.5) & ~during(rows, "Red 3", 2, 79)])
    assert frames_without_mass(result) == [(1, 0), (1, 0.5), (2, 79), (2, 79.5)]


def test_a_missing_goalkeeper_is_refused_unless_declared(analyse, rows):
    rows = rows[rows["player"] != "Red 1"]
    with pytest.raises(InputError, match=r"10 of Reds.*players_at_start=\[11,10\]"):
        analyse(rows)
    masses = analyse(rows, players_at_start=[11, 10]).tables["player_mass"]
    assert_masses_are_among(masses, rows, 1, 0)


def test_broadcast_tracking_is_refused(analyse, rows):
    camera = np.where(rows["time"] % 20 < 10, -25, 25)
    with pytest.raises(InputError, match=r"players a frame on average.*Broadcast tracking"):
        analyse(rows[abs(rows["x"] - camera) < 35])


def test_dead_ball_frames_are_left_out_by_default(analyse, counts, rows):
    rows["in_play"] = np.where(rows["time"] < 20, "dead", "alive")
    result = analyse(rows)
    assert result.tables["player_mass"]["time"].min() == 20
    assert counts(result, "Frames with the ball out") == 80
    everything = analyse(rows, options={"mass.in_play_only": False})
    assert everything.tables["player_mass"]["time"].min() == 0


def test_halves_and_positions_are_read_off_the_players(tmp_path, rows):
    rows["time"] += 80 * (rows.pop("period") - 1)
    tracking = prepared(tmp_path, rows.drop(columns="position"))
    assert tracking.recording.frames["period"].tolist() == MATCH.frames["period"].tolist()
    assert tracking.recording.teams[0] == "Blues"
    assert tracking.direction.tolist() == [-1] * 160 + [1] * 160
    estimates = tracking.recording.players.set_index("player")["position"]
    assert estimates[NAMES].tolist() == MATCH.players["position"].tolist()


@pytest.mark.parametrize("spadl", [False, True])
def test_the_ball_moves_in_straight_lines_between_events(tmp_path, rows, spadl):
    events = pd.DataFrame(
        [(1, 10.1, "Red 7", 20, 10), (1, 11.9, "Blue 7", 40, -10), (2, 5, "Red 7", -5, 5)],
        columns=["period", "time", "player", "x", "y"],
    ).assign(type="pass")
    if spadl:
        towards_plus_x = np.array([[1], [-1], [-1]])
        events[["x", "y"]] = events[["x", "y"]] * towards_plus_x + [52.5, 34]
        events = events.rename(columns={"time": "time_seconds", "x": "start_x", "y": "start_y"})
    tracking = prepared(tmp_path, rows[rows["player"] != "ball"], events)
    ball = tracking.recording.ball
    assert np.flatnonzero(~np.isnan(ball[:, 0])).tolist() == [20, 21, 22, 23, 24, 170]
    np.testing.assert_allclose(ball[[20, 21, 24, 170]], [(20, 10), (25, 5), (40, -10), (-5, 5)])
    assert tracking.counts["Ball positions interpolated from events"] == 6


def test_events_that_cannot_be_placed_are_counted(analyse, counts, rows):
    events = pd.DataFrame(
        [
            (1, 5, "Red 9", "shot"),
            (1, 6, "Red 9", "goal"),
            (1, 50, "RÉD 9", "goal"),
            (1, 9, "Nobody", "shot"),
            (2, 900, "Red 9", "shot"),
        ],
        columns=["period", "time", "player", "type"],
    )
    result = analyse(rows, events)
    assert counts(result, "Shots among them") == 2
    assert counts(result, "Events left out") == counts(result, "Shots and red cards left out") == 1
    with pytest.raises(InputError, match="some events have no period"):
        analyse(rows, events.drop(columns="period"))


def test_teams_turned_to_attack_the_same_way_are_refused(analyse, rows):
    rows["time"] *= 10
    rows.loc[rows["team"] == "Blues", ["x", "y"]] *= -1
    with pytest.raises(InputError, match="both goalkeepers at the same end"):
        analyse(rows)


def test_a_tracked_bench_is_refused(analyse, rows):
    bench = rows[rows["player"] == "Red 1"].assign(player="Red 12", x=0, y=35)
    with pytest.raises(InputError, match=r"23\.0 players.*Substitutes and officials"):
        analyse(pd.concat([rows, bench]))


def test_zeros_for_a_lost_track_bring_a_warning(analyse, rows, caplog):
    rows.loc[during(rows, "Red 1", 1, 10, 20), ["x", "y"]] = 0
    analyse(rows)
    assert "further than anyone can run 2 time(s)" in caplog.text
