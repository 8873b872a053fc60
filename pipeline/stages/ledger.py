"""The `ledger` stage."""

from pitchcast.pipeline.forecasting.ledger import keep_ledger

__all__ = ["keep_ledger"]
