"""What `import tertulia` offers. The endpoint and the MCP server are built on it too."""
