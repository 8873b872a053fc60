# One club's goals in each match, against Poisson and zero-inflated fits.
title: Goal distributions
league: E0
stages: [matches, goals, report]
matches: {source: embedded}
goals:
  club: Manchester United
  season: 2019/20
