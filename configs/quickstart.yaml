# The paper's chain, offline, on the embedded results and the features that scores allow.
title: "Quickstart: the Premier League from scores alone"
seeds: 3
stages: [matches, features, split, select, tune, stack, evaluate, report]

matches: {source: embedded}
features: {recent: [goals], form: 5, rank: true}
split: {train: 2014/15..2021/22, validation: 2022/23..2023/24, test: 2024/25..2025/26}
tuning: {metric: accuracy, scored_on: first_season}

base_learners:
  logistic: {}
  svm: {params: {kernel: linear}, search: {C: [0.01, 0.03, 0.1, 0.3, 1]}}
  random_forest: {search: {n_estimators: {from: 1, to: 150}}}
  mlp:
    params: {width2: 8, batch_size: 1024}
    search: {width1: [4, 8, 16], epochs: {from: 10, to: 100, step: 10}}
  lstm:
    params: {steps: 3}
    search: {hidden: [2, 4], epochs: {from: 10, to: 200, step: 10}}

meta_candidates:
  logistic: {}
  svm: {params: {kernel: linear, C: 0.1}}
  random_forest: {params: {n_estimators: 50}}
  mlp: {params: {width1: 4, width2: 11, batch_size: 256, epochs: 100}}
  lstm: {params: {hidden: 2, steps: 3, epochs: 200}}
meta_learner: {model: lstm, inputs: labels}

baselines: [home_win, rank]
