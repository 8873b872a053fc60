"""Dynamic strengths."""
