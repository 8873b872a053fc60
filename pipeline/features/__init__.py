"""Functions from past matches to pre-match columns."""
