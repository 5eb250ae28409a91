"""Asks a council's founders for their work, and chairs its sittings."""
