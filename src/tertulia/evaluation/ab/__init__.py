"""Replays real turns under two settings, and compares them."""
