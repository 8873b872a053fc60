# Leagues' rules. docs/competitions.md explains the words. Later entries amend earlier ones.
# `unverified` lists what no source, and no replay of finished seasons, has confirmed.

E0:
  - stages: &double {league: {meetings: 2}}
    tie_breaks: &goals_first [goal_difference, goals_for, head_to_head]
    zones: {top4: 1-4, relegation: last 3}
    unverified: [tie_breaks]
  - {seasons: 1994/95, zones: {relegation: last 4}}

E1:
  - stages: &four_club_play_offs
      league: {meetings: 2}
      semi_finals: {ties: [3 v 6, 4 v 5], legs: 2}
      final: {neutral: true}
    tie_breaks: &football_league [goal_difference, goals_for, head_to_head, wins]
    zones: &two_up_and_play_offs
      title: 1
      promotion: [1-2, final]
      automatic_promotion: 1-2
      play_offs: 3-6
      relegation: last 3
    top_places: 2
    unverified: [tie_breaks, semi_finals, final, zones]
  - seasons: 1994/95
    stages: &one_up_stages
      league: {meetings: 2}
      semi_finals: {ties: [2 v 5, 3 v 4], legs: 2}
      final: {neutral: true}
    zones: &one_up_zones
      promotion: [1, final]
      automatic_promotion: 1
      play_offs: 2-5
      relegation: last 4
    unverified: [semi_finals, final, zones]
  - &goals_scored_first
    seasons: ..1998/99
    tie_breaks: [goals_for, goal_difference]
    unverified: [tie_breaks]
  - seasons: 2026/27..
    stages:
      league: {meetings: 2}
      eliminators: {ties: [5 v 8, 6 v 7]}
      semi_finals: {ties: [3 v eliminators 2, 4 v eliminators 1], legs: 2}
      final: {neutral: true}
    zones: {play_offs: 3-8}
    unverified: [semi_finals]

E2:
  - stages: *four_club_play_offs
    tie_breaks: *football_league
    zones: {<<: *two_up_and_play_offs, relegation: last 4}
    top_places: 2
    unverified: [tie_breaks, semi_finals, final, zones]
  - seasons: 1994/95
    stages: *one_up_stages
    zones: {<<: *one_up_zones, relegation: last 5}
    unverified: [semi_finals, final, zones]
  - *goals_scored_first
  - {seasons: 2019/20, zones: {relegation: last 3}, unverified: [zones]}

E3:
  - stages:
      league: {meetings: 2}
      semi_finals: {ties: [4 v 7, 5 v 6], legs: 2}
      final: {neutral: true}
    tie_breaks: *football_league
    zones:
      title: 1
      promotion: [1-3, final]
      automatic_promotion: 1-3
      play_offs: 4-7
      relegation: last 2
    top_places: 3
    unverified: &all [stages, tie_breaks, zones]

EC:
  - stages:
      league: {meetings: 2}
      eliminators: {ties: [4 v 7, 5 v 6]}
      semi_finals: {ties: [2 v eliminators 2, 3 v eliminators 1]}
      final: {neutral: true}
    zones:
      title: 1
      promotion: [1, final]
      automatic_promotion: 1
      play_offs: 2-7
      relegation: last 4
    top_places: 1
    unverified: *all

SC0:
  - stages: &quadruple {league: {meetings: 4}}
    tie_breaks: *goals_first
    zones: {relegation: last}
    unverified: [tie_breaks, zones]
  - {seasons: 1999/00, zones: {relegation: null}}
  - seasons: 2000/01..
    stages: &split_after_33
      league: {meetings: 3}
      top_group: {teams: 1-6, meetings: 1, carry: all}
      bottom_group: {teams: 7-12, meetings: 1, carry: all}
    zones: {top6: 1-6}
    unverified: [top_group, bottom_group, zones]
  - {seasons: 2013/14.., zones: {relegation_play_off: 11}, unverified: [zones]}

SC1:
  - stages: *quadruple
    tie_breaks: *goals_first
    zones: {promotion: 1, relegation: last 2}
    unverified: [tie_breaks, zones]
  - {seasons: 2005/06.., zones: {relegation_play_off: 9, relegation: last}, unverified: [zones]}
  - seasons: 2013/14..
    stages:
      league: {meetings: 4}
      quarter_final: &third_v_fourth {ties: 3 v 4, legs: 2}
      semi_final: &then_second {ties: 2 v quarter_final, legs: 2}
    zones: {title: 1, play_offs: 2-4, promotion_play_off: semi_final}
    unverified: [quarter_final, semi_final, zones]
  - seasons: 2020/21
    stages: {league: {meetings: 3}, quarter_final: *third_v_fourth, semi_final: *then_second}
    unverified: [quarter_final, semi_final]

SC2:
  - stages: *quadruple
    zones: {promotion: 1, play_offs: 2-4, relegation_play_off: 9, relegation: last}
    unverified: *all
SC3:
  - stages: *quadruple
    zones: {promotion: 1, play_offs: 2-4, relegation_play_off: last}
    unverified: *all

D1:
  - stages: *double
    tie_breaks: *goals_first
    zones: {relegation: last 3}
    unverified: [tie_breaks, zones]
  - &two_points {seasons: ..1994/95, points_for_win: 2}
  - {seasons: 2017/18.., zones: {Champions League: 1-4}, unverified: [zones]}
  - seasons: 2008/09..
    zones: &two_down_and_play_off {relegation_play_off: 16, relegation: last 2}
    unverified: [zones]

D2:
  - stages: *double
    tie_breaks: *goals_first
    zones: {promotion: 1-3, relegation: last 4}
    top_places: 2
    unverified: [tie_breaks, zones]
  - *two_points
  - seasons: 2008/09..
    zones: {promotion: 1-2, promotion_play_off: 3, relegation_play_off: 16, relegation: last 2}
    unverified: [zones]

I1:
  - stages: *double
    tie_breaks: &head_to_head_first [head_to_head, goal_difference, goals_for]
    zones: {relegation: last 3}
    unverified: [stages, zones]
  - {seasons: 2017/18.., zones: {Champions League: 1-4}, unverified: [zones]}
  - seasons: 2022/23..
    notes: [Clubs level on points for first place or for 17th have a play-off.]

I2:
  - stages:
      league: {meetings: 2}
      eliminators: {ties: [5 v 8, 6 v 7], deciders: [extra_time, better_placed]}
      semi_finals:
        {ties: [3 v eliminators 2, 4 v eliminators 1], legs: 2, deciders: [better_placed]}
      final: {legs: 2, deciders: [better_placed]}
    tie_breaks: *head_to_head_first
    zones:
      title: 1
      promotion: [1-2, final]
      automatic_promotion: 1-2
      play_offs: 3-8
      relegation_play_off: 16-17
      relegation: last 3
    top_places: 2
    notes:
      - The third club goes straight up if it is 15 points clear.
      - The 17th goes straight down if it is 5 points behind the 16th.
    unverified: [stages, zones]

SP1:
  - stages: *double
    tie_breaks: *head_to_head_first
    zones: {Champions League: 1-4, relegation: last 3}
    unverified: *all

SP2:
  - stages:
      league: {meetings: 2}
      semi_finals: {ties: [3 v 6, 4 v 5], legs: 2, deciders: [extra_time, better_placed]}
      final: {legs: 2, deciders: [extra_time, better_placed]}
    tie_breaks: *head_to_head_first
    zones: {<<: *two_up_and_play_offs, relegation: last 4}
    top_places: 2
    unverified: *all

F1:
  - stages: *double
    tie_breaks: [goal_difference, head_to_head, head_to_head_goals, goals_for, wins]
    zones: {relegation: last 3}
    unverified: *all
  - seasons: 2016/17..2021/22
    zones: {relegation_play_off: 18, relegation: last 2}
    unverified: [zones]
  - {seasons: 2022/23, zones: {relegation: last 4}, unverified: [zones]}
  - {seasons: 2023/24.., zones: *two_down_and_play_off, unverified: [zones]}
  - &french_tie_breaks
    {seasons: 2025/26.., tie_breaks: [goal_difference, head_to_head, goals_for, wins]}

F2:
  - stages: *double
    tie_breaks: [goal_difference, head_to_head, head_to_head_goals, goals_for, wins]
    zones: {promotion: 1-2, relegation: last 2}
    top_places: 2
    unverified: *all
  - {seasons: 2022/23..2023/24, zones: {relegation: last 4}, unverified: [zones]}
  - seasons: 2024/25..
    stages:
      league: {meetings: 2}
      first_play_off: {ties: 4 v 5}
      second_play_off: {ties: 3 v first_play_off}
    zones:
      {title: 1, play_offs: 3-5, promotion_play_off: second_play_off, relegation_play_off: 16}
    unverified: [stages, zones]
  - *french_tie_breaks

N1:
  - stages: *double
    tie_breaks: *goals_first
    zones: {relegation_play_off: 16-17, relegation: last}
    unverified: [tie_breaks, zones]
  - *two_points
  - {seasons: 2019/20.., zones: *two_down_and_play_off, unverified: [zones]}
  - seasons: 2019/20
    known_from: 2020-04-24
    zones: {relegation_play_off: null, relegation: null}

B1:
  - stages: *double
    tie_breaks: [wins, goal_difference, goals_for]
    zones: {relegation: last 2}
    unverified: [tie_breaks, zones]
  - seasons: 2009/10..2019/20
    stages:
      league: {meetings: 2}
      title_group: &belgian_title_group
        {teams: 1-6, meetings: 2, carry: half_up, tie_breaks: [earlier_place]}
    zones: {top6: 1-6, relegation: last}
    unverified: [title_group, zones]
  - seasons: 2009/10..2014/15
    notes: [The last two clubs played each other to decide who went down.]
  - seasons: 2020/21..2022/23
    stages: {league: {meetings: 2}, title_group: {<<: *belgian_title_group, teams: 1-4}}
    zones: {top4: 1-4, relegation_play_off: 17, relegation: last}
    unverified: [title_group, zones]
  - seasons: 2022/23
    zones: {relegation_play_off: null, relegation: last 3}
    unverified: [zones]
  - seasons: 2023/24..2025/26
    stages:
      league: {meetings: 2}
      title_group: *belgian_title_group
      europe_group: {<<: *belgian_title_group, teams: 7-12}
      relegation_group: {<<: *belgian_title_group, teams: 13-16, carry: all}
    zones: {top6: 1-6, relegation_play_off: 14, relegation: last 2}
    unverified: [title_group, europe_group, relegation_group, zones]
  - {seasons: 2025/26, zones: {relegation_play_off: last, relegation: null}, unverified: [zones]}

P1:
  - stages: *double
    tie_breaks: [head_to_head, goal_difference, wins, goals_for]
    zones: {relegation: last 3}
    unverified: [tie_breaks, zones]
  - *two_points
  - {seasons: 2005/06, zones: {relegation: last 4}, unverified: [zones]}
  - {seasons: 2006/07.., zones: {relegation: last 2}, unverified: [zones]}
  - {seasons: 2013/14, zones: {relegation_play_off: 15, relegation: last}, unverified: [zones]}
  - {seasons: 2018/19, zones: {relegation: last 3}, unverified: [zones]}
  - {seasons: 2020/21.., zones: *two_down_and_play_off, unverified: [zones]}

T1:
  - stages: *double
    tie_breaks: *head_to_head_first
    zones: {relegation: last 3}
    unverified: [tie_breaks, zones]
  - {seasons: ..2005/06, tie_breaks: *goals_first, unverified: [tie_breaks]}
  - {seasons: 2009/10, zones: {relegation: last 2}}
  - {seasons: 2019/20, known_from: 2020-07-29, zones: {relegation: null}}
  - {seasons: 2020/21..2024/25, zones: {relegation: last 4}}
  - seasons: 2022/23
    known_from: 2023-02-12
    zones: {relegation: 16-17}
    notes: [Two clubs that withdrew after the earthquake finished last and kept their places.]
    unverified: [zones]

G1:
  - stages: *double
    tie_breaks: [head_to_head, goal_difference]
    zones: {relegation: last 2}
    unverified: *all
  - seasons: 2019/20..2023/24
    stages:
      league: {meetings: 2}
      title_group: {teams: 1-6, meetings: 2, carry: all}
      relegation_group: {teams: 7-14, meetings: 1, carry: all}
    zones: {top6: 1-6}
    unverified: [stages]
  - seasons: 2024/25..
    stages:
      league: {meetings: 2}
      title_group: {teams: 1-4, meetings: 2, carry: all}
      europe_group: {teams: 5-8, meetings: 2, carry: half_up}
      relegation_group: {teams: 9-14, meetings: 2, carry: all}
    zones: {top4: 1-4}

AUT:
  - stages: *quadruple
    tie_breaks: *head_to_head_first
    zones: {relegation: last}
    unverified: *all
  - seasons: 2018/19..2025/26
    stages:
      league: {meetings: 2}
      title_group: {teams: 1-6, meetings: 2, carry: half_down}
      relegation_group: {teams: 7-12, meetings: 2, carry: half_down}
    zones: {top6: 1-6}
    unverified: [stages]
  - seasons: 2026/27..
    stages: &split_after_22
      league: {meetings: 2}
      title_group: {teams: 1-6, meetings: 2, carry: all}
      relegation_group: {teams: 7-12, meetings: 2, carry: all}
    zones: {top6: 1-6}

DNK:
  - {stages: {}}
  - seasons: 2020/21..
    stages: *split_after_22
    tie_breaks: [goal_difference, goals_for]
    zones: {top6: 1-6, relegation: last 2}
    unverified: [tie_breaks]

JPN:
  - stages: *double
    tie_breaks: *goals_first
    zones: {relegation: last 3}
    unverified: [tie_breaks, zones]
  - seasons: 2015..2016
    notes: [The title went to a play-off among the winners of each half and the best clubs.]
  - {seasons: 2018..2019, zones: *two_down_and_play_off, unverified: [zones]}
  - {seasons: 2020, zones: {relegation: null}}
  - {seasons: 2021, zones: {relegation: last 4}, unverified: [zones]}
  - {seasons: 2022, zones: *two_down_and_play_off, unverified: [zones]}
  - {seasons: 2023, zones: {relegation: last}, unverified: [zones]}
  # A half season in two groups, with shoot-outs, came before the first season from August to May.
  - {seasons: 2026, stages: {}}
  - {seasons: 2026, known_from: 2026-07-01, stages: *double}

BRA:
  - stages: *double
    tie_breaks: [wins, goal_difference, goals_for, head_to_head]
    zones: {relegation: last 4}

K League 1:
  - stages: *split_after_33
    tie_breaks: [goals_for, goal_difference, wins]
    zones: {top6: 1-6, relegation: last}
    unverified: *all
  - {seasons: 2022..2025, zones: {relegation_play_off: 10-11}, unverified: [zones]}
  - seasons: 2026
    zones: {relegation: null}
    notes: [Gimcheon go down wherever they finish., Any other club that is last has a play-off.]
  - {seasons: 2027.., stages: {league: {meetings: 3}}, zones: {top6: null}}

SWZ:
  - {stages: *quadruple, zones: {relegation: last}, unverified: *all}
  - seasons: 2023/24..
    stages: *split_after_33
    zones: {top6: 1-6, relegation_play_off: 11}
    unverified: *all
IRL: [{stages: *quadruple, zones: {relegation: last}, unverified: *all}]
NOR: &two_down [{stages: *double, zones: {relegation: last 2}, unverified: *all}]
SWE: *two_down
CHN: *two_down
POL:
  - {stages: {}}
  - seasons: 2021/22..
    stages: *double
    tie_breaks: *head_to_head_first
    zones: {relegation: last 3}
    unverified: *all
RUS:
  - {stages: *double, tie_breaks: *head_to_head_first, zones: {relegation: last 2}, unverified: *all}

# These split, or play in halves or conferences, in ways that are not written down here.
ARG: &unwritten [{stages: {}}]
FIN: *unwritten
MEX: *unwritten
ROU: *unwritten
USA: *unwritten
