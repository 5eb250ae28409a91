"""A format is a pure function from a room's state to its next step."""
