"""Casts, character cards, transcripts and archives, in and out."""
