# The 2026 World Cup, from men's international results. It is over, so this gives its outcome and
# the odds on its opening day. With --as-of, it forecasts from that morning.
title: World Cup 2026
league: FIFA World Cup
information: results
stages: [matches, schedule, features, split, stack, history, forecast, simulate, ledger, report]

matches: {source: international, seasons: 1990..}
features: {recent: [goals], restart_each_season: false, skip_missing: true}
split: {validation_seasons: 8, refit: season}
season: {name: 2026}

base_learners: {dynamic: {}, elo: {}}
meta_learner: {model: pool, inputs: probabilities}
baselines: []
