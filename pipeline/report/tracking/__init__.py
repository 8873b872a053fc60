"""What the report says about tracking data and player mass."""
