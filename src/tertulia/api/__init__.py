"""The library that every face calls: open a home, enter a room, speak."""
