"""A program that holds one MCP connection for a worker, speaking JSON lines on stdin and stdout.

The SDK needs asyncio, which gevent's patches break, and it logs what servers say. So it runs here, in a
process that is not patched, holds no credentials and has no log. It ends when the worker closes the pipe.
The first line in is the server, the first line out its tools; then each call gets a reply with its id.
"""

import asyncio
import json
import sys
from contextlib import AsyncExitStack
from typing import Any

import httpx2
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError, SessionNotFoundError
from mcp.types import INVALID_PARAMS, CallToolResult, EmbeddedResource, TextContent, TextResourceContents

MAX_TOOL_PAGES = 20


async def serve() -> None:
    server = json.loads(sys.stdin.buffer.readline())
    async with AsyncExitStack() as stack:
        async with asyncio.timeout(server["start_timeout_s"]):
            client = await _connect(server, stack)
            _send({"id": 0, "tools": await _tools(client)})
        calls: set[asyncio.Task[None]] = set()
        while line := await asyncio.to_thread(sys.stdin.buffer.readline):
            calls.add(task := asyncio.create_task(_call(client, json.loads(line), server["max_bytes"])))
            task.add_done_callback(calls.discard)


async def _connect(server: dict[str, Any], stack: AsyncExitStack) -> Client:
    if server["url"]:
        http = httpx2.AsyncClient(headers=server["headers"], max_redirects=0, timeout=None)
        transport = streamable_http_client(server["url"], http_client=await stack.enter_async_context(http))
        return await stack.enter_async_context(Client(transport, cache=None))
    process = StdioServerParameters(**{key: server[key] for key in ("command", "args", "env", "cwd")})
    return await stack.enter_async_context(Client(process, cache=None))


async def _tools(client: Client) -> list[dict[str, Any]]:
    tools, cursor = [], None
    for _ in range(MAX_TOOL_PAGES):
        page = await client.list_tools(cursor=cursor)
        tools += [
            {"name": t.name, "description": t.description, "schema": t.input_schema} for t in page.tools
        ]
        if not (cursor := page.next_cursor):
            break
    return tools


async def _call(client: Client, call: dict[str, Any], max_bytes: int) -> None:
    reply: dict[str, Any]
    try:
        async with asyncio.timeout(call["timeout_s"]):
            result = await client.call_tool(call["tool"], call["arguments"])
        text = _text(result)
        if result.is_error:
            reply = {"refused": text[:500]}
        else:
            reply = {"text": text} if len(text.encode()) <= max_bytes else {"too_large": True}
    except TimeoutError:
        return
    except Exception as error:
        if not isinstance(error, MCPError) or isinstance(error, ConnectionClosedError | SessionNotFoundError):
            reply = {"broken": type(error).__name__}
        elif error.code == INVALID_PARAMS:
            reply = {"refused": str(error)[:500]}
        else:
            reply = {"failed": f"MCP error {error.code}"}
    _send({"id": call["id"], **reply})


def _text(result: CallToolResult) -> str:
    parts = (each.resource if isinstance(each, EmbeddedResource) else each for each in result.content)
    texts = [part.text for part in parts if isinstance(part, TextContent | TextResourceContents)]
    if not texts and result.structured_content:
        return json.dumps(result.structured_content, ensure_ascii=False, indent=1)
    return "\n".join(texts)


def _send(message: dict[str, Any]) -> None:
    print(json.dumps(message), flush=True)


if __name__ == "__main__":
    asyncio.run(serve())
