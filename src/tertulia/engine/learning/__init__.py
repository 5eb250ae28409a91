"""What rooms teach: remembered facts, ratings, learned policies and live experiments."""
