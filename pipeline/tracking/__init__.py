"""Tracking data and player mass."""
