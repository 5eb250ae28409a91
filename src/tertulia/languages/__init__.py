"""What is particular to a language: word lists, and what is read from wording by them."""
