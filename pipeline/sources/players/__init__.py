"""The players table, from users' files, public archives and announced line-ups."""
