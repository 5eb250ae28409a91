"""The command line, the web app and the MCP server. They parse, call the engine and show."""
