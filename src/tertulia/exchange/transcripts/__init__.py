"""Transcripts from any tool, told apart by their content."""
