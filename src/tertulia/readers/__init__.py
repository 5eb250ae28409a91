"""Producers: each turns the public view into a staging."""
