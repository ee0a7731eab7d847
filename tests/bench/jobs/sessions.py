"""What an agent under test waits for: the start of a stage, and calls through a session."""

import shlex
import sys

from harness import HERE, Row, compare, job, seconds

AGENT = shlex.join([sys.executable, str(HERE / "agent.py")])


@job(80)
def start():
    stages = ("validate", "hash", "reconstruct", "match", "replay")
    times = [seconds(f"sf-{stage} --version", 200) * 1000 for stage in stages]
    yield Row("Start a core stage", result=f"{min(times):.1f} to {max(times):.1f} ms")


@job(90, by_default=False)
def sessions():
    for action, peer_runs in (("record", 1), ("replay", 3)):
        ours, peer = (f"{AGENT} {name} {action} {name}.sftrace" for name in ("sftrace", "stepfork"))
        title = f"{action.capitalize()} 10,000 calls from Python"
        yield compare(title, ours, "Stepfork", peer, runs=5, peer_runs=peer_runs)
