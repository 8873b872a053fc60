"""`Stack`: folds, members, merging their predictions, and the meta-learner."""
