# Yi and Lee's stack at its published settings, on the seven seasons after theirs. Each variant is
# compared with the first, and changes one thing; the last makes every change.
extends: epl-published
title: "After the paper: Yi and Lee's stack on 2019/20 to 2025/26"
stages: [matches, features, split, stack, evaluate, report]

matches: {seasons: 2006/07..2025/26}
# As in the paper, the two seasons before the test train the meta-learner, and nothing is refitted.
split: {train: 2006/07..2016/17, validation: 2017/18..2018/19, test: 2019/20..2025/26}

meta_candidates: {logistic: null, svm: null, random_forest: null, mlp: null}

variants:
  paper: {}
  probabilities:
    meta_learner.inputs: probabilities
  rolling_means: &rolling_means
    features.last_match: []
    features.recent: [possession, shots_on_target, shots, touches, passes, tackles, clearances]
    features.recent_matches: 10
  ratings:
    features.last_match: []
    features.ratings: [elo]
  all_three:
    <<: *rolling_means
    features.ratings: [elo]
    meta_learner.inputs: probabilities
