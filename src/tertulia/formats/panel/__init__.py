"""The panel: a chat, in which the producer chooses who answers each message."""
