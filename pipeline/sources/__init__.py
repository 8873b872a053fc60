"""Where matches come from: the sites, users' files and the embedded results."""
