"""The staging rules: pure, seeded, and blind to everything private."""
