"""The match table: schema, clubs, seasons and standings."""
