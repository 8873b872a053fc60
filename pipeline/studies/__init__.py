"""Studies of goals and strengths."""
