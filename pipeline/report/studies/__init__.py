"""What the report says about the studies of goals and strengths."""
