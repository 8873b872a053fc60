"""Running a config: in full, for one fixture, as an audit, or to compare runs."""
