"""Replaying model calls through the proxy, beside the cassette libraries, with the same client."""

import os
import sys
from pathlib import Path

from harness import HERE, Row, environment, figure, job, ratio_row, seconds, shell, verdict

TITLE = "Replay 1,000 model calls of 20 KB"


def record(agent: str, peer: str) -> None:
    sys.path.append(str(HERE.parent.parent / "fixtures"))
    from scripted_model import ScriptedModel

    with ScriptedModel() as model:
        model.script = lambda request: request["messages"][-1]["content"]
        os.environ.update(OPENAI_BASE_URL=model.url, OPENAI_API_KEY="none", NO_PROXY="127.0.0.1")
        shell(f"sf-record --proxy -o run.sftrace -- {agent} plain 2>&1")
        shell(f"{agent} {peer}")


def beside(peer: str, peer_runs: int):
    agent = f"{environment('proxy') / 'python'} {HERE / 'model_agent.py'}"
    record(agent, peer)
    ours = seconds(f"sf-replay run.sftrace -- {agent} plain", 5)
    theirs = seconds(f"{agent} {peer}", peer_runs)
    yield ratio_row(TITLE, f"`{peer}`, matching bodies", ours, theirs, faster=1)


@job(85)
def proxy():
    yield from beside("cassetter", 5)
    shell(f"sf-replay run.sftrace -- {sys.executable} {HERE / 'model_agent.py'} bare")
    millis = 1000 * float(Path("median").read_text())
    target = f"under 0.3 ms: {verdict(millis < 0.3)}"
    yield Row("One of those, from a bare socket", result=f"{figure(millis)} ms", target=target)


@job(86, by_default=False)
def vcrpy():
    """It compares each request with every recorded one, which takes minutes."""
    yield from beside("vcrpy", 1)
