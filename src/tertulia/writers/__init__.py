"""Writers: each adds the private side to a staging and has the replies written."""
