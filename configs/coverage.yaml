# Do the season simulation's intervals and zone chances hold as often as they claim?
extends: backtest
title: Coverage of season odds
stages: [matches, features, split, tune, stack, coverage, report]
evaluate: {contributions: false}
