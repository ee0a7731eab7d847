"""Usage: mcp_client.py MODE CALLS SERVER... Saves what the official client saw in ./seen.json."""

import asyncio
import json
import sys
from pathlib import Path

from mcp import Client, StdioServerParameters


async def look(mode, calls, command, *arguments):
    server = StdioServerParameters(command=command, args=list(arguments))
    async with Client(server, mode=mode) as client:
        tools = (await client.list_tools()).tools
        results = [await client.call_tool(*call) for call in json.loads(calls)]
        return {
            "version": client.protocol_version,
            "tools": [tool.model_dump(by_alias=True, exclude_none=True) for tool in tools],
            "results": [result.model_dump(by_alias=True, exclude_none=True) for result in results],
        }


Path("seen.json").write_text(json.dumps(asyncio.run(look(*sys.argv[1:]))))
