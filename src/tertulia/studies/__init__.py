"""The product measures itself: a judge, replays, experiments, and what it learns."""
