"""The `mcp` command."""


async def mcp() -> None:
    """Serve the panel, meetings, councils and reviews to a coding agent, by MCP on stdio."""
    from tertulia.mcp.server import create_server

    await create_server().run_stdio_async()
