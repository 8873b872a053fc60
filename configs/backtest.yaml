# A walk-forward stack, scored against closing odds. Its settings were chosen on seasons up to
# 2016/17; later seasons are only for reporting.
title: Walk-forward backtest
information: past_odds
stages: [matches, features, split, tune, stack, evaluate, report]

matches: {source: football-data, neighbours: true, seasons: 2004/05..}
features:
  recent: [goals, shots, shots_on_target, xg, market]
  recent_matches: 15
  form: 5
  rank: true
  rest_days: true
  restart_each_season: false
  skip_missing: true
  scaling: standard
split: {test: 2017/18.., validation_seasons: 8, refit: season}
tuning: {metric: rps}

# The pool starts by trusting the first member, and the others earn their weight.
base_learners:
  bookmaker: {params: {margin: power}}  # joins only with information: odds
  team_news: {}  # joins only when there are players
  dynamic: {}
  dixon_coles: {}
  elo: {}
  logistic: {params: {C: 0.01}}
meta_learner: {model: pool, inputs: probabilities}

baselines: [home_win, rank]
evaluate: {contributions: true, periods: [2019/20..2025/26]}
