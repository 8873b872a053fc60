# The backtested stack, fitted up to today or --as-of: coming fixtures and the season's end.
extends: backtest
title: Forecasts
stages: [matches, schedule, features, split, tune, stack, history, forecast, simulate, ledger, report]

matches: {fixtures: true}
split: {test: null}  # the latest season
evaluate: {contributions: false}
