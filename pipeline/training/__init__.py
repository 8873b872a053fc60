"""Splits, searches and stacking."""
