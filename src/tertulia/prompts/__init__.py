"""Prompts as template files, in editions: `en`, `zh`, and `small` for small models."""
