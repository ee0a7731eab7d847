"""Unmodified SDKs and frameworks, recorded through the proxy and replayed with no upstream."""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from commands import APPS, ROOT, records, run
from scripted_model import Cut, Refusal, call

PYTHON = [sys.executable, APPS / "sdk_clients.py"]
NODE = ["node", APPS / "sdk_clients.cjs"]
CLIENTS = {
    "python-openai": [*PYTHON, "openai_client"],
    "python-anthropic": [*PYTHON, "anthropic_client"],
    "agents-sdk": [*PYTHON, "agents_sdk"],
    "langchain": [*PYTHON, "langchain"],
    "node-openai": [*NODE, "openai"],
    "node-anthropic": [*NODE, "anthropic"],
}
KEY = "a-key-that-must-not-be-stored-91"
RECORD = ["sf", "record", "--proxy", "-o", "run.sftrace", "--"]
REPLAY = ["sf-replay", "run.sftrace", "--allow-live-tool", "weather", "--"]


@pytest.fixture(autouse=True)
def sdks(model, monkeypatch):
    folder = ROOT / "build/node/sdks"
    run(ROOT / "scripts/node-packages", folder, ROOT / "tests/interop/requirements/sdks-node.txt")
    monkeypatch.setenv("NODE_PATH", str(folder / "node_modules"))
    monkeypatch.setenv("ANTHROPIC_BASE_URL", model.origin)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "1")


def go_offline(model, monkeypatch):
    model.stop()
    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.delenv("ANTHROPIC_API_KEY")


def forecaster(request):
    text = json.dumps(request)
    if "snow in" in text or "function_call_output" in text:
        return "Snø in both ❄."
    return [call("weather", city="Oslo"), call("weather", city="Tromsø")]


@pytest.mark.parametrize("client", CLIENTS)
def test_records_and_replays_and_a_changed_word_is_caught(client, model, monkeypatch):
    model.script = forecaster
    recorded = run(*RECORD, *CLIENTS[client])
    assert "the run completed" in recorded.stderr and "Snø in both ❄." in recorded.stdout
    assert {bool(request.get("stream")) for request in model.requests} == {True, False}
    assert KEY in json.dumps(model.heads) and KEY not in run("sf-cat", "run.sftrace").stdout
    go_offline(model, monkeypatch)

    (verdict,) = records(*REPLAY, *CLIENTS[client])
    assert verdict["verdict"] == "matched" and verdict["rules"]["matches"] == 0
    assert verdict["calls"]["substituted"] == len(model.requests)
    assert "weather" in run("sf-replay", "run.sftrace", "--", "false", status=1).stderr
    (system,) = records("sf-reconstruct", "run.sftrace")
    examples = system["tools"]["weather"]["behavior"]["example_calls"]
    assert {"city": "Oslo"} in [e["arguments"] for e in examples]

    monkeypatch.setenv("PROMPT", "You report the weather rudely.")
    (verdict,) = records(*REPLAY, *CLIENTS[client], status=1)
    assert verdict["miss"] == "changed" and "rudely" in verdict["differences"][0]["actual"]


def test_a_proxied_bundle_verifies_under_stepfork_and_shows_its_tokens(model):
    model.script = forecaster
    run(*RECORD, *CLIENTS["node-anthropic"])
    run(Path(sys.executable).with_name("stepfork"), "validate", "--verify-integrity", "run.sftrace")
    assert "48" in run("sf", "inspect", "run.sftrace").stdout
    run("sf", "record", "--proxy", "-o", "again.sftrace", "--", *CLIENTS["node-anthropic"])
    run("sf", "diff", "run.sftrace", "again.sftrace")


@pytest.mark.parametrize("client", ["python-openai", "node-anthropic"])
def test_a_429_that_the_sdk_retried_replays(client, model, monkeypatch):
    busy = Refusal(429, headers={"retry-after": "1"})
    model.script = lambda request: busy if len(model.requests) == 1 else forecaster(request)
    run(*RECORD, *CLIENTS[client])
    go_offline(model, monkeypatch)
    (verdict,) = records(*REPLAY, *CLIENTS[client])
    assert verdict["calls"]["substituted"] == len(model.requests)
    assert records("sf-calls", "run.sftrace")[0]["error"]["error_type"] == "HttpStatus429"


@pytest.mark.parametrize("client", ["python-anthropic", "node-openai"])
def test_a_stream_that_broke_off_fails_the_client_again(client, model, monkeypatch):
    model.script = lambda request: Cut(forecaster(request), 3, "break")
    assert "the run failed" in run(*RECORD, *CLIENTS[client]).stderr
    go_offline(model, monkeypatch)
    (verdict,) = records(*REPLAY, *CLIENTS[client])
    assert verdict["verdict"] == "reproduced_failure"


def test_32_parallel_calls_replay_100_times_in_shuffled_order(model, monkeypatch):
    model.script = lambda request: request["messages"][0]["content"].replace("question", "answer")
    assert "31: answer 31" in run(*RECORD, *NODE, "parallel").stdout
    go_offline(model, monkeypatch)

    def replay(seed):
        command = ["env", f"SEED={seed}", *NODE, "parallel"]
        return records("sf-replay", "run.sftrace", "--", *command)[0]

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        verdicts = list(pool.map(replay, range(100)))
    assert {(each["verdict"], each["calls"]["substituted"]) for each in verdicts} == {
        ("matched", 32)
    }
    assert all(each["rules"]["reordered"] for each in verdicts)


def test_a_langchain_hook_behind_the_proxy_is_recorded_once(model):
    model.script = lambda r: (
        "refund" if len(r["messages"]) > 1 else call("lookup_order", order_id="A")
    )
    agent = ["--entrypoint", "support_graph:main"]
    Path("support_graph.py").symlink_to(APPS / "support_graph.py")
    run(*RECORD[:-1], *agent)
    assert [each["kind"] for each in records("sf-calls", "run.sftrace")] == ["llm", "tool", "llm"]
    model.stop()
    assert records("sf-replay", "run.sftrace", *agent)[0]["verdict"] == "matched"


def test_a_run_is_adopted_by_the_langchain_hook(model):
    agent = ["--entrypoint", "support_graph:main"]
    Path("support_graph.py").symlink_to(APPS / "support_graph.py")
    trace = [
        {"type": "llm_request", "model": "small-1-dated", "input": "Refund A-7?"},
        {
            "type": "llm_response",
            "output": {"tool_calls": [{"name": "lookup_order", "args": {"order_id": "A"}}]},
        },
        {"type": "tool_call", "name": "lookup_order", "input": {"order_id": "A"}},
        {"type": "tool_result", "name": "lookup_order", "output": {"total": 1}},
        {"type": "llm_request", "model": "small-1-dated", "input": "..."},
        {"type": "llm_response", "output": "refund"},
    ]
    Path("trace.jsonl").write_text("\n".join(map(json.dumps, trace)))
    run("sf", "adopt", "trace.jsonl", "-o", "run.sftrace", *agent)
    assert records("sf-replay", "run.sftrace", *agent)[0]["verdict"] == "matched"
    assert records("sf-cat", "run.sftrace")[-1]["output"] == {"decision": "refund"}
    assert not model.requests and not Path("effects").exists()
