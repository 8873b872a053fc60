# The running Champions League. Clubs are rated on their domestic and European matches together.
title: Champions League
league: UCL
information: past_odds
stages: [matches, schedule, features, split, stack, history, forecast, simulate, ledger, report]

matches:
  source: [fixturedownload, football-data]
  seasons: 2020/21..
  related: [UEL, UECL, E0, SP1, I1, D1, F1, N1, P1, B1, T1, G1, SC0, AUT, DNK, NOR, POL, SWZ]
features: {recent: [goals], restart_each_season: false, skip_missing: true}
split: {validation_seasons: 8, refit: season}

base_learners: {dynamic: {}, elo: {}}
meta_learner: {model: pool, inputs: probabilities}
baselines: []
