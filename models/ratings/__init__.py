"""Ratings: one or two numbers for each club, learned from results."""

from pitchcast.models.ratings.bradley_terry import BradleyTerry, Davidson
from pitchcast.models.ratings.elo import Elo
from pitchcast.models.ratings.pi import PiRatings

__all__ = ["BradleyTerry", "Davidson", "Elo", "PiRatings"]
