"""sf-mcp with the official MCP clients for Python and Node, and a server built on the SDK."""

import json
import sys
from pathlib import Path

import pytest
from commands import APPS, ROOT, run

VERSIONS = {"legacy": "2025-11-25", "auto": "2026-07-28"}


@pytest.fixture(scope="session")
def node_modules():
    folder = ROOT / "build/node/mcp"
    run(ROOT / "scripts/node-packages", folder, ROOT / "tests/interop/requirements/mcp-node.txt")
    return folder / "node_modules"


@pytest.fixture(params=[*VERSIONS, "node"])
def client(request, monkeypatch):
    """The command of a client, which takes the calls to make and then the server's command."""
    if request.param != "node":
        return [sys.executable, APPS / "mcp_client.py", request.param]
    monkeypatch.setenv("NODE_PATH", str(request.getfixturevalue("node_modules")))
    return ["node", APPS / "mcp_client.cjs"]


def seen_by(*command):
    Path("seen.json").unlink(missing_ok=True)
    run(*command)
    return json.loads(Path("seen.json").read_text())


def reconstruct(source):
    Path("system.json").write_text(run("sf-reconstruct", source).stdout)


def test_a_client_lists_and_calls_the_tools_of_a_system(client):
    reconstruct(ROOT / "fixtures/streams/invoice-agent.jsonl")
    calls = [["lookup_invoice", {"invoice_id": name}] for name in ("inv_1001", "inv_1006")]

    seen = seen_by(*client, json.dumps(calls), "sf-mcp", "system.json")

    found, missed = seen["results"]
    assert seen.get("version") == VERSIONS.get(client[-1])
    assert [tool["name"] for tool in seen["tools"]] == ["lookup_invoice"]
    assert found["structuredContent"] == {"status": "paid", "amount": 129.0}
    assert missed["isError"]
    assert json.loads(missed["content"][0]["text"])["error"] == "tool_call_unavailable"


def test_a_real_server_is_recorded_then_replayed_without_starting(client):
    calls = json.dumps([["price", {"item": "tea"}], ["price", {"item": "gold"}]])
    agent = [*client, calls, "sf-mcp", "--", sys.executable, APPS / "mcp_shop.py"]

    recorded = seen_by("sf-record", "-o", "run.sftrace", "--", *agent)
    replayed = seen_by("sf-replay", "run.sftrace", "--", *agent)

    assert recorded["tools"][0]["inputSchema"]["properties"]["token"]["type"] == "string"
    assert recorded["results"][0]["structuredContent"] == {"result": 4}
    assert recorded["results"][1]["isError"]
    assert replayed == recorded
    assert Path("starts").read_text() == "x"

    reconstruct("run.sftrace")
    assert seen_by(*client, calls, "sf-mcp", "system.json")["results"] == recorded["results"]
