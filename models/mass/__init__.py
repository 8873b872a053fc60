"""Player mass."""
