"""Ratings: one or two numbers for each club, learned from results."""

from pitchcast.models.ratings.bradley_terry import BradleyTerry, Davidson
from pitchcast.models.ratings.elo import Elo
from pitchcast.models.ratings.pi import PiRatings
from pitchcast.models.ratings.totals import strengths_from_totals

__all__ = ["BradleyTerry", "Davidson", "Elo", "PiRatings", "strengths_from_totals"]
