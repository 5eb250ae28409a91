"""Plain functions of text: sentences, names, lengths, languages and encodings."""
