"""A config's models, and the searches for their settings."""
