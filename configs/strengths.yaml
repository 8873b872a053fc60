# Bradley-Terry strengths of each season, from matches.
title: Team strengths
stages: [matches, strengths, report]
matches: {source: embedded}
strengths:
  teams: []  # The six strongest. Or name them: [Arsenal, Leicester]
