# How strongly each player draws opponents, after Tsuchida & Yadohisa (2017).
# Give it a match with --set tracking.path=FOLDER_OR_CSV; without one it generates a match.
title: Player mass
stages: [tracking, mass, regression, report]
tracking: {path: null}
mass: {effect: lambda, count: opponents}
regression: {every_seconds: 10, chains: 4, sweeps: 2000}
