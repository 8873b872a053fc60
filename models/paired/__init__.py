"""What goal models and ratings share: the history as arrays, the walk and the fit."""
