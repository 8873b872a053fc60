# Yi and Lee (2020) at the settings that they published, with no search.
title: Yi and Lee's Premier League stack, at the published settings
seeds: 5
stages: [matches, features, split, select, tune, stack, evaluate, report]

matches: {source: premierleague, seasons: 2006/07..2018/19}
features:
  last_match: [possession, shots_on_target, shots, touches, passes, tackles, clearances]
  form: 5
  rank: true
split: {train: 2006/07..2014/15, validation: 2015/16..2016/17, test: 2017/18..2018/19}

base_learners:
  logistic: {}
  svm: {params: {kernel: linear, C: 0.11}}
  random_forest: {params: {n_estimators: 122}}
  mlp: {params: {width1: 21, width2: 18, batch_size: 1024, epochs: 200, learning_rate: 0.01}}
  lstm: {params: {hidden: 4, steps: 3, epochs: 380, learning_rate: 0.01}}

meta_candidates:
  logistic: {}
  svm: {params: {kernel: linear, C: 0.01}}
  random_forest: {params: {n_estimators: 3}}
  mlp: {params: {width1: 4, width2: 11, batch_size: 256, epochs: 200, learning_rate: 0.01}}
  lstm: {params: {hidden: 2, steps: 110, epochs: 390, learning_rate: 0.01}}
meta_learner: {model: lstm, inputs: labels}

baselines: [home_win, rank]
