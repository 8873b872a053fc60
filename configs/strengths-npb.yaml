# Bradley-Terry strengths from win totals alone: Japan's baseball Central League.
# For another league, add --set strengths.totals_file=totals.csv
title: Team strengths from win totals
league: NPB
stages: [strengths, report]
strengths:
  # Each pair meets 24 times, and a draw is half a win. 2013 and 2014 are one win out as published.
  totals:
    - team: Giants (巨人)
      colour: "#f27b00"
      wins: {2010: 67.5, 2011: 66, 2012: 76.5, 2013: 74, 2014: 66.5}
    - team: Tigers (阪神)
      colour: "#ffff00"
      wins: {2010: 68, 2011: 61, 2012: 51.5, 2013: 62.5, 2014: 66.5}
    - team: Carp (広島)
      colour: "#ff0000"
      wins: {2010: 48, 2011: 57, 2012: 55.5, 2013: 58.5, 2014: 66}
    - team: Dragons (中日)
      colour: "#002468"
      wins: {2010: 68.5, 2011: 66, 2012: 69, 2013: 57.5, 2014: 56.5}
    - team: BayStars (横浜)
      colour: "#044a90"
      wins: {2010: 42.5, 2011: 43.5, 2012: 43, 2013: 55, 2014: 55}
    - team: Swallows (ヤクルト)
      colour: "#111c3c"
      wins: {2010: 65.5, 2011: 66.5, 2012: 64.5, 2013: 51.5, 2014: 50.5}
