"""Which rules apply, and which formats are refused."""

from datetime import date

import pytest
import yaml

from pitchcast.pipeline import PitchcastError, run
from pitchcast.pipeline.config.schema import Config
from pitchcast.pipeline.errors import SettingError
from pitchcast.pipeline.matches.competitions.layout import lay_out, named_teams
from pitchcast.pipeline.matches.competitions.rules import rules_of, shipped_entries

TODAY = date(2027, 1, 4)


def own(text):
    return Config.model_validate({"competitions": yaml.safe_load(text)}).competitions


def layout_of(rules, clubs=8):
    names = named_teams(rules) or [f"Club {number}" for number in range(clubs)]
    return lay_out(rules, dict(zip(names, names, strict=True)))


@pytest.mark.parametrize("competition", shipped_entries())
def test_every_shipped_season_can_be_played(competition):
    for year in range(1993, 2029):
        rules = rules_of(competition, str(year), TODAY)
        if rules.stages and not any(isinstance(s.groups, int) for s in rules.stages.values()):
            assert len(layout_of(rules, clubs=36).zones["title"]) == 1


def test_rules_belong_to_seasons_and_dates():
    assert list(rules_of("B1", "2026/27", TODAY).stages) == ["league"]
    assert "title_group" in rules_of("B1", "2025/26", TODAY).stages
    assert rules_of("T1", "2023/24", TODAY).zones["relegation"] == ["last 4"]
    assert "relegation" in rules_of("N1", "2019/20", date(2020, 1, 1)).zones
    assert "relegation" not in rules_of("N1", "2019/20", date(2020, 5, 1)).zones

    def everton(day):
        taken = rules_of("Premier League", "2023/24", day).deductions
        return sum(each.points for each in taken if each.team == "Everton")

    days = [date(2023, 11, 1), date(2024, 1, 1), date(2024, 4, 1), date(2024, 5, 1)]
    assert list(map(everton, days)) == [0, 10, 6, 8]


def test_a_config_amends_the_shipped_rules_and_vouches_for_what_it_sets():
    mine = own("{premier league: {tie_breaks: [wins], zones: {top4: null, europe: 1-7}}}")
    assert "tie_breaks" in rules_of("E0", "2025/26", TODAY).unverified
    rules = rules_of("E0", "2025/26", TODAY, mine)
    assert rules.zones == {"relegation": ["last 3"], "europe": ["1-7"]}
    assert (rules.tie_breaks, rules.unverified) == (["wins"], set())


GROUPS = "g: {groups: {A: [a, b, c], B: [d, e, f]}}"


@pytest.mark.parametrize(
    ("stages", "key", "message"),
    [
        ("semis: {teams: [a, b, c]}", "semis", "even number of teams, and has 3"),
        ("semis: {teams: [a, b, c, d]}", "semis", "leaves 2 teams with the title"),
        ("final: {}", "final", "even number of teams, and has 0"),
        ("semis: {ties: [a v b, a v c]}, final: {}", "semis", "a is entered twice"),
        ("semis: {teams: [a, b, c, d]}, final: {teams: semi}", "final", "'semi' is no place"),
        ("final: {ties: a against b}", "final", "is no pairing"),
        ("final: {ties: a v b, deciders: [away_goals]}", "final", "need `legs: 2`"),
        ("league: {meetings: 2, legs: 2}", "league", "a table, which has no `legs`"),
        ("league: {meetings: 2}, final: {ties: 1 v 9}", "final", "run from 1 to 8"),
        ("league: {meetings: 2}, final: {ties: 1 v 2, draw: [2-3]}", "final", "not in this round"),
        (
            "league: {meetings: 2}, a: {teams: 1-4, carry: all}, b: {teams: 4-8, carry: all}",
            "b",
            "twice",
        ),
        (f"{GROUPS}, final: {{ties: 1A v 4B}}", "final", "run from 1 to 3"),
        (f"{GROUPS}, final: {{ties: 1A v 1C}}", "final", "'1C' is no place"),
        (f"{GROUPS}, thirds: {{best: 2}}", "thirds", "only 2 groups"),
        (f"{GROUPS}, top: {{teams: [1A, 1B], carry: all}}", "top", "places in the table"),
        (GROUPS, "g", "leaves 2 teams with the title"),
        ("g: {groups: {A: [a, b], B: [a, c]}}", "g", "a is entered twice"),
        (
            f"{GROUPS}, t: {{best: 1, allocation: no.csv}}, f: {{ties: 1A v t}}",
            "f",
            "not a readable",
        ),
    ],
)
def test_an_impossible_format_is_refused_with_its_key(stages, key, message):
    rules = rules_of("Cup", "2020", TODAY, own(f"{{Cup: {{stages: {{{stages}}}}}}}"))
    with pytest.raises(SettingError, match=message) as refusal:
        layout_of(rules)
    assert refusal.value.key == f"competitions.Cup.stages.{key}"


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("{zones: {europe: 1-12}}", r"mine.yaml: competitions.E0.zones.europe: there is no '1-12'"),
        ("[{stages: {league: {meeting: 2}}}]", r"E0.0.stages.league.meeting: .*mean 'meetings'"),
        ("{deductions: [{team: Nobody, points: 3, date: 2019-01-01}]}", "deductions: 'Nobody'"),
    ],
)
def test_a_run_refuses_before_it_trains(rules, message, league_csv, tmp_path):
    """The run has no stage that trains, and still refuses."""
    (config := tmp_path / "mine.yaml").write_text(
        f"extends: forecast\ncompetitions: {{E0: {rules}}}"
    )
    with pytest.raises(PitchcastError, match=message):
        run(
            config,
            matches=league_csv,
            as_of="2019-02-01",
            out=tmp_path / "out",
            set={"workers": 1, "stages": ["matches", "schedule"]},
        )
