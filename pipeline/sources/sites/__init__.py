"""Downloads: one module for each site, one HTTP client, and the store."""
