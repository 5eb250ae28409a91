"""Real turns, played again under two settings."""
