"""An MCP server made with the official SDK, and a definition that starts it."""

import json
import os
import sys

import anyio


def definition(**fields):
    shop = {"command": sys.executable, "args": [__file__], **fields}
    return json.dumps({"mcpServers": {"shop": shop}})


def shop():
    from mcp.server.mcpserver import Image, MCPServer
    from mcp.server.mcpserver.exceptions import ToolError

    server = MCPServer("shop", log_level="CRITICAL")

    @server.tool()
    def add(a: int, b: int) -> int:
        """Adds two numbers."""
        return a + b

    @server.tool()
    def about() -> str:
        return json.dumps({"pid": os.getpid(), "cwd": os.path.realpath("."), "env": {**os.environ}})

    @server.tool()
    def picture() -> Image:
        return Image(data=b"\x89PNG", format="png")

    @server.tool()
    def fail() -> str:
        raise ToolError(f"no stock in {os.environ.get('REGION')}")

    @server.tool()
    async def wait() -> None:
        await anyio.sleep_forever()

    @server.tool()
    def crash(note: str) -> None:
        with open(note, "a") as file:  # noqa: PTH123
            file.write("ran")
        os._exit(1)

    return server


if __name__ == "__main__":
    print("chatter on stderr", file=sys.stderr, flush=True)
    print("chatter on stdout", flush=True)
    shop().run()
