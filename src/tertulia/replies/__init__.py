"""Makes one persona's reply: builds the prompt, streams the text and checks it."""
