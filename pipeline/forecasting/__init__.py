"""Coming fixtures, the season's end and the ledger."""
