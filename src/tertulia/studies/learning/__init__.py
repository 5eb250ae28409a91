"""What is learned across rooms. All of it stays in the owner's database."""
