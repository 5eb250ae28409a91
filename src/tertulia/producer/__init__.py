"""Decides who speaks, in what order and for how long. It sees nothing private."""
