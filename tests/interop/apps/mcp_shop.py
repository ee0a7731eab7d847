"""A server built on the official MCP SDK. Each start leaves a mark in ./starts."""

from pathlib import Path

from mcp.server.mcpserver import MCPServer

server = MCPServer("shop")


@server.tool()
def price(item: str, token: str = "") -> int:
    """The price of an item."""
    return {"tea": 4}[item]


with Path("starts").open("a") as starts:
    starts.write("x")
server.run()
