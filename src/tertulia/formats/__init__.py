"""The panel, the meeting and the council. Each has its rules, calls, prompts and report."""
