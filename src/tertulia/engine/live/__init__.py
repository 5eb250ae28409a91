"""Rooms in a running server: who is there, what each may see, and turns that run by themselves."""
