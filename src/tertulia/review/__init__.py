"""Measures a transcript, with no model call."""
