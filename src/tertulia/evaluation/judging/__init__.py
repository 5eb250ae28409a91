"""A model as a judge of turns, and the test that it must pass to be believed."""
