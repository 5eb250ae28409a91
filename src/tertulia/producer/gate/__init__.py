"""The gate: whether a message is an aside to another person, or for the room."""
