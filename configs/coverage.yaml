# Do the season simulation's intervals for final points hold as often as they claim?
extends: backtest
title: Coverage of season odds
stages: [matches, features, split, coverage, report]
