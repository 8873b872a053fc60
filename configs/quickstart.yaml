# The paper's five learners under an LSTM, offline, on the embedded results. Its settings were
# chosen on seasons up to 2023/24.
title: "Quickstart: the Premier League from scores alone"
seeds: 3
stages: [matches, features, split, select, tune, stack, evaluate, report]

matches: {source: embedded}
features:
  ratings: [dynamic, dixon_coles, elo]
  form: 0
  rank: false
  restart_each_season: false
  scaling: standard
split: {test: 2024/25..2025/26, refit: season, validation_seasons: 20}
tuning: {metric: rps, scored_on: walk_forward}

base_learners:
  logistic: {params: {C: 0.1}}
  svm: {params: {kernel: linear, C: 0.01}}
  random_forest: {params: {n_estimators: 50, min_samples_leaf: 100}}
  mlp: {params: {width1: 8, width2: 4, batch_size: null, epochs: 60, learning_rate: 0.03}}
  lstm: {params: {hidden: 4, steps: 3, epochs: 30, learning_rate: 0.03}, sequence: clubs}

meta_candidates:
  pool: {}
  logistic: {}
  lstm: {params: {hidden: 2, steps: 3, epochs: 200}}
# The LSTM starts from the members' pooled forecast, and learns a correction.
meta_learner: {model: lstm, inputs: probabilities, start: pool}

baselines: [home_win, rank]
