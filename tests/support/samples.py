"""A tiny invented match file, for tests to alter."""

HEADER = "date,home_team,away_team,home_goals,away_goals"
CLEAN = f"""{HEADER},home_possession,away_possession,home_touches,away_touches,home_xg,away_xg
2019-08-03,Mélida,Kölbe,2,1,65.5,34.5,1034,512,1.166,0.4
2019-08-17,Kölbe,Nîmeux,0,0,50,50,600,610,0.25,1.5
2019-09-01,Nîmeux,Mélida,1,3,41,59,550,700,,
"""
