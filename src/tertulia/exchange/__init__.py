"""Rooms as files and JSON for other programs."""
