"""The meeting: experts take one turn at a time, and a moderator turns their talk into minutes."""
