# The 2027 Asian Cup, from men's international results.
extends: world-cup-2026
title: Asian Cup 2027
league: AFC Asian Cup
season: {name: 2027}
