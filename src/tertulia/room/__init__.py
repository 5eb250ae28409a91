"""What a room is: its cast, its events, the state that they fold into, and views of it."""
