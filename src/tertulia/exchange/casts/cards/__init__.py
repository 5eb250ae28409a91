"""Character cards, in and out. No script in one is run, and no address in one is fetched."""
