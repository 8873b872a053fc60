# Cups' and tournaments' rules. docs/competitions.md explains the words.

FIFA World Cup:
  - {stages: {}, neutral: true}
  - seasons: 2018
    name: World Cup 2018
    starts: 2018-06-14
    ends: 2018-07-15
    hosts: Russia
    tie_breaks: &overall_first [goal_difference, goals_for, head_to_head, head_to_head_goals]
    stages:
      group_stage:
        groups:
          A: [Russia, Saudi Arabia, Egypt, Uruguay]
          B: [Portugal, Spain, Morocco, Iran]
          C: [France, Australia, Peru, Denmark]
          D: [Argentina, Iceland, Croatia, Nigeria]
          E: [Brazil, Switzerland, Costa Rica, Serbia]
          F: [Germany, Mexico, Sweden, South Korea]
          G: [Belgium, Panama, Tunisia, England]
          H: [Poland, Senegal, Colombia, Japan]
      round_of_16: &eight_groups
        ties: [1A v 2B, 1C v 2D, 1E v 2F, 1G v 2H, 1B v 2A, 1D v 2C, 1F v 2E, 1H v 2G]
      quarter_finals: {}
      semi_finals: {}
      third_place_match: {teams: semi_finals losers}
      final: {teams: semi_finals}
    notes: &cards [Teams that are still level are separated by their cards. Here they draw lots.]
    unverified: [stages, tie_breaks]
  - seasons: 2022
    name: World Cup 2022
    starts: 2022-11-20
    ends: 2022-12-18
    hosts: Qatar
    tie_breaks: *overall_first
    stages:
      group_stage:
        groups:
          A: [Qatar, Ecuador, Senegal, Netherlands]
          B: [England, Iran, United States, Wales]
          C: [Argentina, Saudi Arabia, Mexico, Poland]
          D: [France, Australia, Denmark, Tunisia]
          E: [Spain, Costa Rica, Germany, Japan]
          F: [Belgium, Canada, Morocco, Croatia]
          G: [Brazil, Serbia, Switzerland, Cameroon]
          H: [Portugal, Ghana, Uruguay, South Korea]
      round_of_16: *eight_groups
      quarter_finals: {}
      semi_finals: {}
      third_place_match: {teams: semi_finals losers}
      final: {teams: semi_finals}
    notes: *cards
    unverified: [stages, tie_breaks]
  - seasons: 2026
    name: World Cup 2026
    starts: 2026-06-11
    ends: 2026-07-19
    hosts: [Canada, Mexico, United States]
    tie_breaks: &head_to_head_first [head_to_head_repeated, goal_difference, goals_for]
    stages:
      group_stage:
        groups:
          A: [Mexico, South Africa, South Korea, Czech Republic]
          B: [Canada, Bosnia and Herzegovina, Qatar, Switzerland]
          C: [Brazil, Morocco, Haiti, Scotland]
          D: [United States, Paraguay, Australia, Turkey]
          E: [Germany, Curaçao, Ivory Coast, Ecuador]
          F: [Netherlands, Japan, Sweden, Tunisia]
          G: [Belgium, Egypt, Iran, New Zealand]
          H: [Spain, Cape Verde, Saudi Arabia, Uruguay]
          I: [France, Senegal, Iraq, Norway]
          J: [Argentina, Algeria, Austria, Jordan]
          K: [Portugal, DR Congo, Uzbekistan, Colombia]
          L: [England, Croatia, Ghana, Panama]
      thirds: {best: 8, allocation: wc2026-thirds.csv}
      round_of_32:
        ties:
          [1E v thirds, 1I v thirds, 2A v 2B, 1F v 2C, 2K v 2L, 1H v 2J, 1D v thirds, 1G v thirds,
           1C v 2F, 2E v 2I, 1A v thirds, 1L v thirds, 1J v 2H, 2D v 2G, 1B v thirds, 1K v thirds]
      round_of_16: {}
      quarter_finals: {hosts: United States}
      semi_finals: {hosts: United States}
      third_place_match: {teams: semi_finals losers, hosts: United States}
      final: {teams: semi_finals, hosts: United States}
    notes:
      - Teams that are still level are separated by cards, then FIFA's ranking. Here they draw lots.
      - Until a tie is listed, Canada and Mexico count as at home up to the round of 16.

UEFA Euro:
  - {stages: {}, neutral: true}
  - seasons: 2024
    name: Euro 2024
    starts: 2024-06-14
    ends: 2024-07-14
    hosts: Germany
    tie_breaks: *head_to_head_first
    stages:
      group_stage:
        groups:
          A: [Germany, Scotland, Hungary, Switzerland]
          B: [Spain, Croatia, Italy, Albania]
          C: [Slovenia, Denmark, Serbia, England]
          D: [Poland, Netherlands, Austria, France]
          E: [Belgium, Slovakia, Romania, Ukraine]
          F: [Turkey, Georgia, Portugal, Czech Republic]
      thirds:
        {best: 4, allocation: euro2024-thirds.csv, tie_breaks: [goal_difference, goals_for, wins]}
      round_of_16:
        ties:
          [1B v thirds, 1A v 2C, 1F v thirds, 2D v 2E, 1E v thirds, 1D v 2F, 1C v thirds, 2A v 2B]
      quarter_finals: {}
      semi_finals: {}
      final: {}
    notes: *cards
    unverified: [tie_breaks, group_stage, round_of_16, quarter_finals, semi_finals, final]

AFC Asian Cup:
  - {stages: {}, neutral: true}
  - seasons: 2024
    name: Asian Cup 2023
    starts: 2024-01-12
    ends: 2024-02-10
    hosts: Qatar
    tie_breaks: *head_to_head_first
    stages:
      group_stage:
        groups:
          A: [Qatar, China, Tajikistan, Lebanon]
          B: [Australia, Uzbekistan, Syria, India]
          C: [Iran, United Arab Emirates, Hong Kong, Palestine]
          D: [Japan, Indonesia, Iraq, Vietnam]
          E: [South Korea, Malaysia, Jordan, Bahrain]
          F: [Saudi Arabia, Thailand, Kyrgyzstan, Oman]
      thirds: &asian_thirds {best: 4, allocation: asiancup2027-thirds.csv}
      round_of_16: &asian_bracket
        ties:
          [2A v 2C, 1D v thirds, 1B v thirds, 1F v 2E, 1C v thirds, 1E v 2D, 1A v thirds, 2B v 2F]
      quarter_finals: {}
      semi_finals: {}
      final: {}
    notes: *cards
    unverified: [stages, tie_breaks]
  - seasons: 2027
    name: Asian Cup 2027
    starts: 2027-01-07
    ends: 2027-02-05
    hosts: Saudi Arabia
    tie_breaks: *head_to_head_first
    stages:
      group_stage:
        groups:
          A: [Saudi Arabia, Kuwait, Oman, Palestine]
          B: [Uzbekistan, Bahrain, North Korea, Jordan]
          C: [Iran, Syria, Kyrgyzstan, China]
          D: [Australia, Tajikistan, Iraq, Singapore]
          E: [South Korea, United Arab Emirates, Vietnam, Yemen]
          F: [Japan, Qatar, Thailand, Indonesia]
      thirds: *asian_thirds
      round_of_16: *asian_bracket
      quarter_finals: {}
      semi_finals: {}
      final: {}
    notes: *cards
    unverified: [tie_breaks]

UCL:
  - name: Champions League
    tie_breaks: [head_to_head_repeated, goal_difference, goals_for, away_goals, wins, away_wins]
    stages:
      group_stage: {groups: 8, meetings: 2}
      round_of_16: &winners_v_runners_up
        ties: [1A v 2B, 1B v 2A, 1C v 2D, 1D v 2C, 1E v 2F, 1F v 2E, 1G v 2H, 1H v 2G]
        draw: [[2A, 2B, 2C, 2D, 2E, 2F, 2G, 2H]]
        legs: 2
      quarter_finals: {draw: true, legs: 2}
      semi_finals: {draw: true, legs: 2}
      final: {neutral: true}
    notes: [The draw for the round of 16 kept clubs of one group or country apart.]
    unverified: [stages, tie_breaks]
  - seasons: ..2020/21
    stages:
      group_stage: {groups: 8, meetings: 2}
      round_of_16:
        {<<: *winners_v_runners_up, deciders: &away_goals [away_goals, extra_time, penalties]}
      quarter_finals: {draw: true, legs: 2, deciders: *away_goals}
      semi_finals: {draw: true, legs: 2, deciders: *away_goals}
      final: {neutral: true}
    unverified: [stages]
  - seasons: 2024/25..
    tie_breaks: [goal_difference, goals_for, away_goals, wins, away_wins, opponents]
    stages:
      league_phase: {matches: 8}
      play_offs:
        ties: [15 v 17, 16 v 18, 13 v 19, 14 v 20, 11 v 21, 12 v 22, 9 v 23, 10 v 24]
        draw: [9-10, 11-12, 13-14, 15-16, 17-18, 19-20, 21-22, 23-24]
        legs: 2
      round_of_16:
        ties:
          [1 v play_offs 1, 7 v play_offs 7, 3 v play_offs 3, 5 v play_offs 5,
           2 v play_offs 2, 8 v play_offs 8, 4 v play_offs 4, 6 v play_offs 6]
        draw: [1-2, 3-4, 5-6, 7-8]
        legs: 2
      quarter_finals: {legs: 2}
      semi_finals: {legs: 2}
      final: {neutral: true}
    zones: {top8: 1-8}
    top_places: 8
    notes:
      - Clubs that are still level are separated by cards, then coefficient. Here they draw lots.
      - Each club's half of the bracket is drawn again until a later round's list shows it.
    unverified: [quarter_finals, semi_finals, final]
