"""The tools that personas and agents share, and the one way in which a model calls them."""
