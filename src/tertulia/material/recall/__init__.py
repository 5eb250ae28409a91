"""Finding what bears on a question, in attached files and in messages that were folded away."""
