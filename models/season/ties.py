"""Knockout rounds of many simulations at once."""

import numpy as np

from pitchcast.models.competition import Knockout, Matches
from pitchcast.models.season.scores import Scorer

_EXTRA_TIME = 1 / 3


def venues(home: np.ndarray, away: np.ndarray, neutral: bool, hosts: tuple[int, ...]) -> np.ndarray:
    """1 where the first team is at home, -1 where the second is, and otherwise 0."""
    if not neutral:
        return np.ones(np.shape(home), int)
    return np.isin(home, hosts).astype(int) - np.isin(away, hosts)


def drawn(
    round_: Knockout, entrants: np.ndarray, matches: Matches, rng: np.random.Generator
) -> tuple[np.ndarray, list[np.ndarray]]:
    """The `entrants`, shape (teams, simulations), after the draw and with known pairings imposed.

    Also returns, for each known tie, its number in the bracket in each simulation.
    """
    entrants = entrants.copy()
    for positions in map(list, round_.draws):
        entrants[positions] = rng.permuted(entrants[positions], axis=0)
    simulations = np.arange(entrants.shape[1])
    taken = np.zeros(entrants.shape, bool)
    numbers = []
    for tie in round_.ties:
        # The team whose place in the bracket is surer stays there, and the other joins it.
        pair = sorted(matches.teams[tie.rows[0]], key=lambda t: -(entrants == t).sum(axis=1).max())
        first, second = (entrants == team for team in pair)
        opposite = second[np.arange(len(entrants)) ^ 1]
        seat = (4 * first + 2 * opposite + 1 - 8 * taken).argmax(axis=0)
        for team, place in zip(pair, (seat, seat ^ 1), strict=True):
            entrants[:] = np.where(entrants == team, entrants[place, simulations], entrants)
            entrants[place, simulations], taken[place, simulations] = team, True
        numbers.append(seat // 2)
    return entrants, numbers


def winners(
    round_: Knockout,
    sides: np.ndarray,
    numbers: list[np.ndarray],
    matches: Matches,
    goals: np.ndarray,
    places: np.ndarray,
    scorer: Scorer,
    rng: np.random.Generator,
) -> np.ndarray:
    """The winner of each tie between `sides`, which has shape (2, ties, simulations).

    `numbers` is from `drawn`. `goals` are those of all `matches`, shape (2, matches, simulations),
    and `places` is each team's place in the table.
    """
    simulations = np.arange(sides.shape[2])
    venue = venues(sides[0], sides[1], round_.neutral, round_.hosts)
    for tie, number in zip(round_.ties, numbers, strict=True):
        if not round_.neutral:
            hosts_last = matches.teams[tie.rows[0], round_.legs - 1]
            venue[number, simulations] = np.where(
                sides[0, number, simulations] == hosts_last, 1, -1
            )
    rates = scorer.open_rates(sides[0], sides[1], venue)
    legs = [scorer.goals(rates)]
    if round_.legs == 2:
        legs.insert(0, scorer.goals(scorer.open_rates(sides[0], sides[1], -venue)))
    is_over = np.zeros(venue.shape, bool)
    for tie, number in zip(round_.ties, numbers, strict=True):
        for leg, row in zip(legs, tie.rows, strict=False):
            is_home = sides[0, number, simulations] == matches.teams[row, 0]
            leg[:, number, simulations] = np.where(is_home, goals[:, row], goals[::-1, row])
        is_over[number, simulations] = matches.played[list(tie.rows)].sum() == round_.legs

    lead = np.sum([leg[0] - leg[1] for leg in legs], axis=0)
    for decider in round_.deciders:
        if decider == "away_goals":
            edge = np.where(venue > 0, legs[0][0] - legs[-1][1], legs[-1][0] - legs[0][1])
        elif decider == "extra_time":
            # A finished match's extra time is already in its score.
            edge = np.subtract(*rng.poisson(rates * _EXTRA_TIME * ((lead == 0) & ~is_over)))
        elif decider == "better_placed":
            edge = np.subtract(*(np.take_along_axis(places, s, axis=0) for s in sides[::-1]))
        else:
            break
        lead = np.where(lead == 0, edge, lead)
    first_wins = np.where(lead == 0, rng.random(lead.shape) < 0.5, lead > 0)
    won = np.where(first_wins, sides[0], sides[1])
    for tie, number in zip(round_.ties, numbers, strict=True):
        if tie.winner >= 0:
            won[number, simulations] = tie.winner
    return won
