"""Models behind an HTTP API: the known providers, and any server that speaks like one."""
