"""The YAML config: its schema, and how files become one."""
