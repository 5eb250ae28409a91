"""Rooms on disk: one append-only log for each."""
