"""Readers: each turns the public view into a `Reading`."""
