"""Homes, rooms and the loop that runs them. The public library is its surface."""
