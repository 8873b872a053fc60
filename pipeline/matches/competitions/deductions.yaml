# Points deductions, up to summer 2026. A negative number gives points back.
# Only E0, E1, I1 and F1 from 2018/19 were searched. The others changed who went up or down.

E0:
  - seasons: 1996/97
    deductions:
      - {team: Middlesbrough, points: 3, date: 1997-01-14, unverified: all}
  - seasons: 2009/10
    deductions:
      - {team: Portsmouth, points: 9, date: 2010-03-17, unverified: all}
  - seasons: 2023/24
    deductions:
      - {team: Everton, points: 10, date: 2023-11-17, unverified: date}
      - {team: Everton, points: -4, date: 2024-02-26, unverified: date}
      - {team: Nott'm Forest, points: 4, date: 2024-03-18}
      - {team: Everton, points: 2, date: 2024-04-08, unverified: date}

E1:
  - seasons: 2011/12
    deductions:
      - {team: Portsmouth, points: 10, date: 2012-02-17, unverified: all}
  - seasons: 2018/19
    deductions:
      - {team: Birmingham, points: 9, date: 2019-03-22}
  - seasons: 2019/20
    deductions:
      - {team: Wigan, points: 12, date: 2020-07-01, unverified: date}
  - seasons: 2020/21
    deductions:
      - {team: Sheffield Weds, points: 12, date: 2020-07-31, unverified: date}
      - {team: Sheffield Weds, points: -6, date: 2020-11-04, unverified: date}
  - seasons: 2021/22
    deductions:
      - {team: Derby, points: 12, date: 2021-09-22, unverified: date}
      - {team: Derby, points: 9, date: 2021-11-16}
      - {team: Reading, points: 6, date: 2021-11-17}
  - seasons: 2022/23
    deductions:
      - {team: Wigan, points: 3, date: 2023-03-20, unverified: all}
      - {team: Reading, points: 6, date: 2023-04-04}
  - seasons: 2024/25
    deductions:
      - {team: Sheffield United, points: 2, date: 2024-04-11, unverified: all}
  - seasons: 2025/26
    deductions:
      - {team: Sheffield Weds, points: 12, date: 2025-10-24}
      - {team: Sheffield Weds, points: 6, date: 2025-12-01}
      - {team: Leicester, points: 6, date: 2026-02-05}
      - {team: West Brom, points: 2, date: 2026-04-24, unverified: date}
  - seasons: 2026/27
    deductions:
      - {team: Southampton, points: 4, date: 2026-05-19, unverified: date}

I1:
  - seasons: 2018/19
    deductions:
      - {team: Chievo, points: 3, date: 2018-09-13, unverified: all}
  - seasons: 2022/23
    deductions:
      - {team: Juventus, points: 15, date: 2023-01-20, unverified: date}
      - {team: Juventus, points: -15, date: 2023-04-20}
      - {team: Juventus, points: 10, date: 2023-05-22}

F1:
  - seasons: 2021/22
    deductions:
      - {team: Nice, points: 1, date: 2021-09-08}
      - {team: Lyon, points: 1, date: 2021-12-08, unverified: date}
  - seasons: 2023/24
    deductions:
      - {team: Montpellier, points: 1, date: 2023-10-25, unverified: date}

E2:
  - seasons: 2004/05
    deductions:
      - {team: Wrexham, points: 10, date: 2004-12-03, unverified: all}
  - seasons: 2007/08
    deductions:
      - {team: Leeds, points: 15, date: 2007-08-03, unverified: all}
      - {team: Luton, points: 10, date: 2007-11-22, unverified: all}
      - {team: Bournemouth, points: 10, date: 2008-02-08, unverified: all}
  - seasons: 2010/11
    deductions:
      - {team: Plymouth, points: 10, date: 2011-02-21, unverified: all}

SC1:
  - seasons: 2012/13
    deductions:
      - {team: Dunfermline, points: 15, date: 2013-04-09, unverified: all}
  - seasons: 2024/25
    deductions:
      - {team: Hamilton, points: 15, date: 2025-04-17, unverified: all}

BRA:
  - seasons: 2013
    deductions:
      - {team: Portuguesa, points: 4, date: 2013-12-16, unverified: all}
      - {team: Flamengo RJ, points: 4, date: 2013-12-16, unverified: all}
