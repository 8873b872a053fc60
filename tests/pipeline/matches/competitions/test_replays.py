"""Finished seasons, replayed through the shipped rules, end as they really did."""

from datetime import date

import numpy as np
import pytest

from pitchcast.pipeline.config.sources import MatchesSettings
from pitchcast.pipeline.matches.competitions.layout import lay_out, named_teams
from pitchcast.pipeline.matches.competitions.progress import Progress
from pitchcast.pipeline.matches.competitions.rules import rules_of
from pitchcast.pipeline.matches.guests import without_guests
from pitchcast.pipeline.sources import read_matches
from pitchcast.pipeline.sources.assembly import assemble
from pitchcast.pipeline.sources.collection import collect

ABOVE = {"E1": "E0", "E2": "E1", "D2": "D1", "SC1": "SC0"}

# docs/competitions.md gives the cause of each.
OTHER_CLUBS_LEFT = {
    "B1": "1995 2001 2002 2005 2008 2010 2011 2012 2013 2014 2015",
    "D2": "1993 1994 1999 2002 2012",
    "P1": "1997 2005 2007 2008 2019",
    "SC0": "1995 2002 2011",
    "SC1": "1995 1999 2001 2002 2008 2011",
    "T1": "1994 1998 2007 2008",
}

# Titles that a tie-break, a split or two points for a win could have changed.
CHAMPIONS = {
    ("E0", "2011/12"): "Man City",
    ("D1", "1994/95"): "Dortmund",
    ("D1", "1999/00"): "Bayern Munich",
    ("D1", "2022/23"): "Bayern Munich",
    ("N1", "2006/07"): "PSV Eindhoven",
    ("SC0", "2002/03"): "Rangers",
    ("B1", "2023/24"): "Club Brugge",
    ("B1", "2024/25"): "St. Gilloise",
    ("T1", "2010/11"): "Fenerbahce",
    ("T1", "2020/21"): "Besiktas",
}


def teams_in(matches):
    return {*matches["home_team"], *matches["away_team"]}


def replayed(matches, rules):
    names = named_teams(rules) or teams_in(matches)
    layout = lay_out(rules, {name: name for name in names})
    deductions = np.zeros(len(names), np.float32)
    for each in rules.deductions:
        deductions[layout.teams.index(each.team)] += each.points
    return Progress(layout, matches, deductions)


def zone(progress, name, *, sure=True):
    bounds = progress.bounds().get(name)
    return set(np.array(progress.plan.teams)[bounds[sure]]) if bounds else set()


@pytest.fixture(scope="module")
def seasons(real_data):
    matches, _ = read_matches([real_data / "football-data", real_data / "football-data-extra"])
    found = {}
    for (league, name), rows in matches.groupby(["league", "season"]):
        found[league, name] = replayed(without_guests(rows), rules_of(league, name, date.max))
    return found


def test_the_real_champions_win(seasons):
    assert {key: zone(seasons[key], "title") for key in CHAMPIONS} == {
        key: {club} for key, club in CHAMPIONS.items()
    }


def test_the_clubs_that_go_up_and_down_are_those_that_did(seasons):
    members = {
        (league, int(name[:4])): {*each.plan.teams} for (league, name), each in seasons.items()
    }
    exceptions, checked = {}, 0
    for (league, name), progress in seasons.items():
        year = int(name[:4])
        if (league, year + 1) not in members or year == 2025:
            continue
        went_up = members[league, year] & members.get((ABOVE.get(league), year + 1), set())
        went_down = members[league, year] - members[league, year + 1] - went_up
        checked += 1
        for moved, kind in ((went_up, "promotion"), (went_down, "relegation")):
            may = zone(progress, kind, sure=False) | zone(progress, f"{kind}_play_off", sure=False)
            if not zone(progress, kind) <= moved <= may:
                exceptions.setdefault(league, set()).add(str(year))
    assert checked == 372
    assert {league: " ".join(sorted(years)) for league, years in exceptions.items()} == (
        OTHER_CLUBS_LEFT
    )


def test_the_table_splits_as_it_really_did(seasons):
    """From the regular rounds alone, so that the later matches cannot overrule the table."""
    splits = 0
    for progress in seasons.values():
        regular, *later = progress.plan.steps
        for step in (step for step in later if getattr(step, "rows", ())):
            matches, rows = progress.plan.matches, list(regular.rows)
            table = np.zeros(len(progress.plan.teams))
            margins = matches.goals[rows] - matches.goals[rows, ::-1]
            np.add.at(table, matches.teams[rows], 3 * (margins > 0) + (margins == 0))
            due = np.sort(table)[::-1][[slot.place for slot in step.entrants]]
            assert sorted(table[list(step.known)]) == sorted(due)
            splits += 1
    assert splits == 59


@pytest.fixture(scope="module")
def internationals():
    settings = MatchesSettings(source=["international"], seasons="2018..", offline=True)
    documents = collect(settings, [], date(2027, 1, 1)).documents
    return assemble(documents, settings, today=date(2027, 1, 1))[0]


@pytest.mark.parametrize(
    ("league", "year", "champion", "known"),
    [
        # Cards separated Japan and Senegal, so one tie cannot be told from the scores.
        ("FIFA World Cup", "2018", "France", 15),
        ("FIFA World Cup", "2022", "Argentina", 16),
        ("FIFA World Cup", "2026", "Spain", 32),
        # The same for Denmark and Slovenia, on whom the best thirds depended too.
        ("UEFA Euro", "2024", "Spain", 10),
        ("AFC Asian Cup", "2024", "Qatar", 15),
    ],
)
def test_the_bracket_gives_the_ties_that_were_played(internationals, league, year, champion, known):
    matches = internationals.query("league == @league and season == @year")
    rules = rules_of(league, year, date.max)
    whole = replayed(matches, rules)
    assert zone(whole, "title") == {champion}
    ties = 0
    for name in whole.rounds:
        first = list(whole.stages).index(name)
        due = replayed(matches[:first], rules).missing
        due = {frozenset(pairing[1:3]) for pairing in due if pairing.stage == name}
        assert due <= set(
            map(frozenset, matches[whole.stages == name].loc[:, "home_team":"away_team"].values)
        )
        ties += len(due)
    assert ties == known
