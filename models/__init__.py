"""Estimators and their mathematics. Nothing here reads a file or a config, or prints."""
