"""Casts as files: the built-in ones, and the reader for any."""
