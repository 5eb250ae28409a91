"""What a message shows by its wording alone. Every reader starts from this, and may overrule it."""
