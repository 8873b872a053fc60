# Yi and Lee (2020), with their searches, then five seeds of the chosen settings.
title: Yi and Lee's Premier League stack
seeds: 5
stages: [matches, features, split, select, tune, stack, evaluate, report]

matches: {source: premierleague, seasons: 2006/07..2018/19}
features:
  last_match: [possession, shots_on_target, shots, touches, passes, tackles, clearances]
  form: 5
  rank: true
split: {train: 2006/07..2014/15, validation: 2015/16..2016/17, test: 2017/18..2018/19}

# With halving: false, every network is trained to its last epoch, which takes hours.
tuning: {metric: accuracy, scored_on: first_season, halving: true}

base_learners:
  logistic: {}
  svm: &svm
    params: {kernel: linear}
    search: {C: {from: 0.01, to: 1, step: 0.01}}
  random_forest: &random_forest
    search: {n_estimators: {from: 1, to: 1000}}
  mlp: &mlp
    params: {learning_rate: 0.01}
    search:
      batch_size: [null, 2048, 1024, 512, 256, 128, 64, 32, 16, 8, 4, 2]  # null: the full batch
      width1: {from: 1, to: 30}
      width2: {from: 1, to: 30}
      epochs: {from: 10, to: 200, step: 10}
    in_turn: [width1, width2]
  lstm:
    params: {learning_rate: 0.01}
    search:
      hidden: [2, 4, 8, 16, 32, 64, 128]
      steps: [3, 5, 10, 50, 100]
      epochs: {from: 10, to: 400, step: 10}

meta_candidates:
  logistic: {}
  svm: *svm
  random_forest: *random_forest
  mlp: *mlp
  lstm:
    params: {learning_rate: 0.01}
    search:
      hidden: [2, 4, 8, 16, 32, 64, 128]
      steps: [3, 5, 10, 50, 100, 110]
      epochs: {from: 10, to: 400, step: 10}
meta_learner: {model: lstm, inputs: labels}  # model: best takes the best on validation

baselines: [home_win, rank]
