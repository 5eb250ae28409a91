"""Imports and exports casts, character cards, transcripts and archives."""
