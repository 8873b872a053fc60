"""Goal models."""
