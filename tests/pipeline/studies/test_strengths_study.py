import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex

from pitchcast.pipeline import PitchcastError, run
from pitchcast.pipeline.report import fonts
from pitchcast.pipeline.report.content import Figure
from pitchcast.pipeline.report.drawing import render
from support.leagues import generate_league

WIDE = "team,2010,2011\nホークス,3.5,2\nLions,1.5,2.5\n=Marines,1,1.5\n"


def chart(result):
    [figure] = [item for one in result.sections for item in one.items if isinstance(item, Figure)]
    return figure.draw


def prose(result):
    return " ".join(item for one in result.sections for item in one.items if isinstance(item, str))


def from_file(folder, text, **settings):
    (folder / "totals.csv").write_text(text, encoding="utf-8")
    settings["totals_file"] = str(folder / "totals.csv")
    return run("strengths-npb", out=folder / "out", set={"strengths": settings})


@pytest.fixture(scope="module")
def central(tmp_path_factory):
    return run("strengths-npb", out=tmp_path_factory.mktemp("central"))


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    return from_file(tmp_path_factory.mktemp("wide"), WIDE)


def test_a_play_off_club_is_left_out(league, tmp_path):
    play_off = league.tail(1).assign(home_team="Challenger", date=pd.Timestamp("2019-06-01"))
    pd.concat([league, play_off]).to_csv(tmp_path / "matches.csv", index=False)
    result = run("strengths", matches=tmp_path / "matches.csv", out=tmp_path / "out")
    assert set(result.tables["strengths"]["matches"]) == {18}
    assert "only a few matches: Challenger." in prose(result)


def test_the_central_league_is_reproduced(central):
    strengths = pd.read_csv(central.folder / "tables" / "strengths.csv").groupby("season")[
        "strength"
    ]
    assert strengths.get_group(2012).tolist() == pytest.approx(
        [0.25540, 0.12407, 0.13918, 0.20481, 0.09660, 0.17995], abs=5e-6
    )
    assert strengths.get_group(2014).tolist() == pytest.approx(
        [0.19588, 0.19588, 0.19315, 0.14807, 0.14198, 0.12504], abs=5e-6
    )
    assert "2013 sum to 359" in prose(central)
    assert "2014 sum to 361" in prose(central)
    assert "2012 sum" not in prose(central)
    colours = [to_hex(line.get_color()) for line in chart(central)().axes[0].lines]
    assert colours == ["#f27b00", "#ffff00", "#ff0000", "#002468", "#044a90", "#111c3c"]


@pytest.mark.filterwarnings("error:Glyph")
def test_japanese_is_drawn_with_no_font_from_the_machine(central, monkeypatch):
    monkeypatch.setattr(fonts, "_INSTALLED_FALLBACKS", ())
    monkeypatch.setattr(fonts, "font_families", fonts.font_families.__wrapped__)
    render(chart(central), ["png"])
    monkeypatch.setattr(fonts, "font_families", lambda: ["DejaVu Sans"])
    with pytest.raises(UserWarning, match="Glyph"):
        render(chart(central), ["png"])


def test_strengths_from_matches_give_each_club_its_wins(tmp_path):
    matches = generate_league(seasons=2, clubs=14).iloc[:-30]
    matches.to_csv(tmp_path / "matches.csv", index=False)
    result = run("strengths", matches=tmp_path / "matches.csv", out=tmp_path / "out")
    for season, rows in result.tables["strengths"].set_index("team").groupby("season"):
        played = matches[matches["season"] == season]
        home, away = (played[side].map(rows["strength"]) for side in ("home_team", "away_team"))
        surprise = (1 + np.sign(played["home_goals"] - played["away_goals"])) / 2 - home / (
            home + away
        )
        at_home, visiting = (
            surprise.groupby(played[side]).sum() for side in ("home_team", "away_team")
        )
        assert (at_home - visiting).abs().max() < 1e-6
        assert rows["strength"].corr(rows["davidson_strength"]) > 0.95
    assert len(chart(result)().axes[0].lines) == 6


def test_the_chart_takes_teams_and_colours_in_any_spelling(tmp_path):
    settings = {"teams": ["Manchester City", "leeds"], "colours": {"Leeds United": "gold"}}
    result = run("strengths", out=tmp_path, set={"strengths": settings | {"seasons": "2019/20.."}})
    _, leeds = chart(result)().axes[0].lines
    assert leeds.get_color() == "gold"
    assert np.isnan(leeds.get_ydata()[:2]).tolist() == [True, False]


@pytest.mark.parametrize(
    "text",
    [
        "Pacific League\n\nTeam;2010;2011;Total\nホークス;3,5;2;5,5\nLions;1,5;2,5;4\n"
        "=Marines;1;1,5;2,5\nTotal;6;6;12\nSource: my notes\n",
        "年度,球団,勝,分\n2010年,ホークス,3,1\n2010年,Lions,1,1\n2010年,=Marines,1,0\n"
        "2011年,ホークス,2,\n2011年,lions,2,1\n2011年,=Marines,1,1\n",
        "Year,ホークス,Lions,=Marines\n2010,3.5,1.5,1\n2011,2,2.5,1.5\n",
    ],
    ids=["spreadsheet", "long", "transposed"],
)
def test_every_layout_gives_the_same_strengths(tmp_path, wide, text):
    strengths = from_file(tmp_path, text).tables["strengths"]
    pd.testing.assert_frame_equal(strengths, wide.tables["strengths"])


def test_our_own_table_reads_back(tmp_path, wide):
    written = (wide.folder / "tables" / "strengths.csv").read_text(encoding="utf-8")
    again = from_file(tmp_path, written)
    pd.testing.assert_frame_equal(again.tables["strengths"], wide.tables["strengths"])
    assert "Columns not used: strength." in prose(again)


def test_an_unbeaten_team_stays_finite_and_a_blank_is_reported(tmp_path):
    result = from_file(tmp_path, "team,2010\nA,4\nB,2\nC,0\nD,\n")
    best, middle, worst = result.tables["strengths"]["strength"]
    assert 0.8 > best > middle > worst > 0.01
    assert "two more draws" in prose(result)
    assert "no total (1): D 2010" in prose(result)


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("team,2010\nA,3\nB,many\n", {}, "row 3, column 2010: 'many' is not a count"),
        ("team,2010\nA,0.583\nB,0.417\n", {}, "'0.583' is not a count"),
        ("team,2010\nA,3\nB,-1\n", {}, "'-1' is not a count"),
        ("team,2010\nA,3,5\nB,1\n", {}, "row 2 has more cells than the header"),
        ("team,2010\nA,3\nB,1\na,2\n", {}, "row 4, column 2010: A has a second total for 2010"),
        ("team,2010,2011\nA,3,1\nB,1,\n", {}, "only one team in 2011"),
        ("team,points\nA,3\nB,1\n", {}, "Head the columns"),
        ("season,team,wins\nlast,A,3\nlast,B,1\n", {}, "row 2: 'last' is not a season"),
        ("team,2010,colour\nA,3,bleu\nB,1,red\n", {}, "'bleu' is not a colour"),
        ("league,team,2010\nX,A,3\nY,B,1\n", {}, "one league at a time"),
        ("team,2010\nA,90\nB,2\nC,1\n", {}, "cannot come from 31 meetings"),
        (WIDE, {"teams": ["Loins"]}, r"strengths.teams: .* Did you mean 'Lions'\?"),
    ],
)
def test_bad_totals_are_explained(tmp_path, text, settings, message):
    with pytest.raises(PitchcastError, match=message):
        from_file(tmp_path, text, **settings)
