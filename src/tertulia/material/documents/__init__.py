"""Attached files, read into passages that a reply can cite."""
