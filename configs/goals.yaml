# One club's goals in each match, against Poisson and zero-inflated fits.
title: Goal distributions
stages: [matches, goals, report]
matches: {source: embedded}
goals:
  club: Manchester United
  season: 2019/20
