# The paper's data, test seasons, five learners and LSTM meta-learner, with the quickstart's changes
# to its method, and no odds. They were checked on this data's seasons up to 2016/17.
extends: quickstart
title: Yi and Lee's Premier League stack, improved
information: stats

matches: {source: premierleague, seasons: 2006/07..2018/19}
split: {test: 2017/18..2018/19}
meta_candidates: {pool: null, logistic: null}

# The report runs the paper's method too, and takes over these keys one step at a time.
steps:
  start: epl-published
  changes:
    probabilities: [meta_learner.inputs]
    start_from_the_pool: [meta_learner.start, meta_candidates.lstm]
    ratings_as_features: [features, base_learners]
    refit_each_season: [split]
