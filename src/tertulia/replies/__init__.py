"""From a room to one persona's reply: the prompt, the stream and the checks on it."""
