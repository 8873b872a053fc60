import pandas as pd
import pytest

from pitchcast.pipeline import PitchcastError, run
from support.leagues import generate_league


def study(folder, matches, **settings):
    matches.to_csv(folder / "matches.csv", index=False)
    overrides = {f"goals.{key}": value for key, value in settings.items()}
    return run("goals", matches=folder / "matches.csv", out=folder / "out", set=overrides)


def test_the_shipped_config_reproduces_manchester_united(tmp_path):
    tables = run("goals", out=tmp_path).tables
    fits = pd.read_csv(tmp_path / "tables" / "goal_fits.csv").query("goals == 'for'")
    fits = fits[fits["model"] == "zero_inflated"].set_index("estimator")
    for estimator in ("maximum_likelihood", "em", "zero_truncated"):
        assert fits.loc[estimator, ["lambda", "w"]].tolist() == pytest.approx(
            [1.8562, 0.0643], abs=5e-5
        )
        assert fits.loc[estimator, "negative_log_likelihood"] == pytest.approx(62.424527, abs=5e-7)
    # The goals sum to 66, and their squares to 182.
    assert fits.loc["moments", "lambda"] == pytest.approx(182 / 66 - 1)

    summary = tables["goal_summary"].set_index("goals")
    assert summary.loc["for", ["mean", "variance", "rate_low", "rate_high"]].tolist() == (
        pytest.approx([1.7368, 1.8208, 1.3178, 2.1559], abs=5e-5)
    )
    assert summary.loc["against", ["mean", "variance"]].tolist() == pytest.approx(
        [0.947, 0.7], abs=5e-4
    )
    observed = tables["goal_frequencies"].query("goals == 'for'")["observed"]
    assert observed.tolist() == [8, 10, 9, 7, 3, 1, 0]
    assert len(tables["goal_league"]) == 20
    assert (tmp_path / "figures" / "goal_histograms.png").is_file()


def test_a_club_that_is_not_poisson_stands_out_of_the_latest_season(tmp_path):
    matches = generate_league(seasons=2, clubs=14)
    club = matches["home_team"].iloc[-1]
    matches.loc[matches["home_team"] == club, "home_goals"] = 9
    matches.loc[matches["away_team"] == club, "away_goals"] = 0
    tables = study(tmp_path, matches, club=None, season=None).tables
    assert tables["goal_summary"].loc[0, ["team", "season", "mean"]].tolist() == [
        club,
        "2015/16",
        4.5,
    ]
    verdicts = tables["goal_league"].set_index("team")["poisson"]
    assert verdicts[club] == "rejected"
    assert (verdicts == "fits").sum() >= 11


def test_one_goalless_match_gives_no_verdict(tmp_path):
    match = generate_league(seasons=1).head(1)[["date", "home_team", "away_team"]]
    tables = study(
        tmp_path, match.assign(home_goals=0, away_goals=0), club=None, season=None
    ).tables
    assert set(tables["goal_league"]["poisson"]) == {"too little to test"}
    assert set(tables["goal_fits"]["lambda"]) == {0}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"goals.club": "Arsenl"}, r"goals.club: 'Arsenl' .* Did you mean 'Arsenal'\?"),
        ({"goals.season": "1980/81"}, "goals.season: .* no results in 1980/81. They run from"),
    ],
)
def test_an_unknown_club_or_season_is_explained(tmp_path, settings, message):
    with pytest.raises(PitchcastError, match=message):
        run("goals", out=tmp_path, set=settings)
