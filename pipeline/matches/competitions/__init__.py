"""Competitions' rules: which apply to a season, what they mean, and how far it has got."""
