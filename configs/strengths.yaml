# Bradley-Terry strengths of each season, from matches.
title: Team strengths
league: E0
stages: [matches, strengths, report]
matches: {source: embedded}
strengths:
  teams: []  # The six strongest. Or name them: [Arsenal, Leicester]
