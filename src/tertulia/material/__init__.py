"""What a prompt may quote: attached documents, tables and earlier messages."""
