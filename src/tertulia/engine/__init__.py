"""Homes, rooms and the loop that runs them. The public library is made of these."""
