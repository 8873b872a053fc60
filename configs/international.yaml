# A walk-forward backtest of men's internationals, on the embedded results. The dynamic model's
# constants for nations were chosen on matches before 2018.
title: International football
league: all
information: results
stages: [matches, features, split, stack, evaluate, report]

# Set matches.offline=false to fetch the results since these were embedded.
matches: {source: international, seasons: 1990.., offline: true}
features: {restart_each_season: false}
split: {test: 2018..2025, validation_seasons: 8, refit: season, first_month: 1}

base_learners: {dynamic: {}, elo: {}}
meta_learner: {model: pool, inputs: probabilities}
baselines: []
