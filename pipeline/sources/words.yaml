# Every word that the reader knows, in English, German, Spanish, Portuguese, Korean and Japanese.
# Words are written without case, spaces or punctuation, and the best of each list comes first.

# Headers that name a column outright.
columns:
  league: >
    div league leaguename competition competitionname competitioncompetitionname comp tournament
    tournamentname meetname division liga wettbewerb competición competicion competição competicao
    campeonato torneo torneio 리그 리그명 대회 대회명 大会 大会名 リーグ tier competitionid leagueid
    documentname
  country: country leaguecountry competitioncountryname countryname areaname
  season: >
    season seasonname seasonseasonname leagueseason seasonendyear saison spielzeit temporada 시즌
    シーズン
  year: meetyear 年度 연도 년도
  date: >
    date matchdate dateutc utcdate datetime gamedate fixturedate gamedatetime matchdatetime dategmt
    eventdate dateevent datum spieldatum fecha data 날짜 일자 일시 경기일 경기일자 경기일시 경기날짜
    試合日 日付 開催日 年月日 kickoff kickofftime timestamp day
  score: >
    scoreft score finalscore fulltime ft result ergebnis endstand resultado marcador placar 스코어
    점수 경기결과 결과 スコア 試合結果 結果
  status: >
    finished isfinished isresult endyn completed played status statusshort fixturestatusshort
    statuslong fixturestatuslong matchstatus gamestatus statuscode period 상태 경기상태 종료여부 状態 試合状況
  neutral: neutral isneutral neutralvenue neutralsite neutralground neutro 중립 중립경기 中立 中立地
  round: >
    round roundnumber leagueround roundname roundsname roundid matchweek gameweek matchday wk week
    sectionno spieltag runde jornada ronda rodada rodata 라운드 節
  stage: stage stagename competitionstage competitionstagename phase fase
  group: group groupname hometeamhometeamgroup gruppe grupo 조 グループ
  # Either a flag, or the whole score after extra time.
  extra_time: extratime aet et scoreet verlängerung prórroga prorrogação prorrogacao 연장 延長
  shootout: >
    shootout scorep pens penalties penaltyshootout p elfmeterschiessen penales pênaltis 승부차기 pk戦
  shootout_winner: shootoutwinner penaltywinner penswinner
  # In a file with a row for each team.
  venue: venue ha homeaway homeoraway side washome ishome athome home hosting location ground 홈원정

# A header such as `home_goals`, `goals_h` or `score1` is a side, a measure and any fillers.
sides:
  home: home heim mandante local casa host 홈 ホーム h 1
  away: >
    away visitor visiting guest gast auswärts auswaerts visitante visita fora 원정 어웨이 アウェイ
    アウェー a v 2
lettered sides: {home: a, away: b}
team sides:
  home: own for
  away: opponent opp against conceded gegner rival adversário adversario 상대 対戦相手 a
fillers: team club squad mannschaft equipo equipe 팀 チーム

# `_` is the side alone, as in `Home`.
measures:
  team: name title nombre nome 명 名 _ time shortname id
  goals: >
    goals score goal goalcount ftgoals ftscore goalsft scoreft ft fulltime scorefulltime
    fulltimegoals fulltimescore goalsfulltime scored result tore goles gols gol placar 득점 점수 골
    스코어 得点 スコア ゴール
  # Beside other goals, full time means 90 minutes.
  goals_90: >
    goals90 score90 regulartime scoreregulartime normaltime scorenormaltime scorefulltime fulltime
    fulltimegoals fulltimescore scoreft ft
  goals_in_extra_time: scoreextratime extratime extratimegoals extratimescore
  goals_aet: goalsaet goalaet scoreaet scoreet aet totgoal
  shootout: >
    shootout scorepenalty scorepenalties penaltyscore pkscore scorep penalties penalty pens pen pk
    penalti 승부차기
  possession: possession possessionpct possessionpercentage poss ballbesitz posesión posse 점유율 支配率
  shots_on_target: shotsontarget shotsongoal shotontarget sot 유효슈팅 枠内シュート
  shots: shots totalshots shot sh schüsse tiros chutes 슈팅 シュート
  touches: touches
  passes: passes pässe pases 패스 パス
  tackles: tackles
  clearances: clearances
  corners: corners cornerkicks cornercount ecken córners escanteios 코너킥
  xg: xg expectedgoals
  nsxg: nsxg
  red_cards: redcards reds red 퇴장 退場

# Abbreviations, home then away. In a file with a row for each team, its own then its opponent's.
abbreviations:
  team: [ht at]
  goals: [fthg ftag, hg ag, gf ga, scored missed]
  shots_on_target: [hst ast]
  shots: [hs as]
  corners: [hc ac]
  red_cards: [hr ar]

# Pairs of numbers that do not measure the match. The first four are forecasters' own output.
not statistics: >
  spi projscore importance prob probability team goals clubposition formation clubformation

# Market averages first. Maxima and exchange prices are left out: no one bookmaker offered them.
bookmakers:
  odds: avg bbav b365 ps wh bw iw lb vc gb sb sj bs so sy bv bfd pp skb 1xb bmgm cl odds odd
  totals: avg bbav b365 p gb
  closing: avgc psc
  closing totals: avgc pc
other odds: [odds1 oddsx odds2, oddhome odddraw oddaway]
forecasts: [prob1 probtie prob2, probhome probdraw probaway, homeprob drawprob awayprob]

# What cells say.
values:
  "yes": true yes y t 1 ja wahr sí si sim verdadero verdadeiro 예 はい
  "no": false no n f 0 nein falsch não nao falso 아니오 いいえ
  home: home h heim local casa mandante 홈 ホーム
  away: away a auswärts visitante fora 원정 アウェイ
  neutral: neutral n 중립 中立
  finished: >
    ft fulltime finished matchfinished final complete completed played result ended closed fe
    available pen ap afterpenalties matchfinishedafterpenalty awarded awd wo walkover technicalloss
    beendet finalizado terminado encerrado 종료 경기종료 終了 試合終了
  after extra time: aet afterextratime matchfinishedafterextratime nv
  unfinished: >
    ns notstarted scheduled timed fixture upcoming prematch pre before incomplete unplayed notplayed
    pending tbd tbc tba timetobedefined live inplay inprogress paused 1h 2h ht et bt p firsthalf
    secondhalf halftime extratime postponed matchpostponed pst pp ppd delayed suspended susp
    matchsuspended int interrupted geplant verschoben verlegt programado aplazado suspendido adiado
    agendado 예정 경기전 진행중 연기 未実施 予定 試合前 開始前 延期 中断 vs v
  called off: >
    abandoned abd matchabandoned cancelled canceled canc matchcancelled void annulled abgesagt
    abgebrochen cancelado anulado 취소 경기취소 中止 試合中止 不成立
  undecided: tbc tbd tba tobeannounced tobeconfirmed tobedecided 미정 未定

# January to December. The English names are dateutil's own.
months:
  - januar jänner enero ene janeiro
  - februar febrero fevereiro fev
  - märz mär mrz marzo março
  - abril abr
  - mai mayo maio
  - juni junio junho
  - juli julio julho
  - agosto ago
  - septiembre setembro set
  - oktober okt octubre outubro out
  - noviembre novembro
  - dezember dez diciembre dic dezembro

# Transfermarkt's codes, which count only under `competition_id`: its SC1 is our SC0.
competition ids:
  {GB1: E0, GB2: E1, L1: D1, L2: D2, ES1: SP1, ES2: SP2, IT1: I1, IT2: I2, FR1: F1, FR2: F2,
   NL1: N1, PO1: P1, BE1: B1, TR1: T1, GR1: G1, SC1: SC0, RU1: RUS, DK1: DNK, CL: UCL, EL: UEL,
   UCOL: UECL}
