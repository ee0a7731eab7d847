"""Usage: bench.py FOLDER [JOB...]  Time each job beside its peer, and print ratios and memory."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import generate

AGENT = shlex.join([sys.executable, str(Path(__file__).resolve().with_name("agent.py"))])


def shell(command):
    subprocess.run(command, shell=True, check=True, stdout=subprocess.DEVNULL)


def seconds(command, runs):
    options = ["--runs", str(runs), "--warmup", str(int(runs > 1)), "--export-json", "times.json"]
    subprocess.run(
        ["hyperfine", "--shell=none", "--style=none", *options, command],
        check=True,
        capture_output=True,
    )
    return json.loads(Path("times.json").read_text())["results"][0]["median"]


def peak_megabytes(command):
    shell(f"/usr/bin/time -f %M -o peak.txt {command} 2>/dev/null")
    return int(Path("peak.txt").read_text()) / 1024


def compare(job, ours, peer_name, peer, runs=9, peer_runs=3):
    our_time, peer_time = seconds(ours, runs), seconds(peer, peer_runs)
    ratio = peer_time / our_time
    verdict = (
        f"{ratio:.1f} times faster than" if ratio >= 1 else f"{1 / ratio:.2f} times the time of"
    )
    print(
        f"{job}: {verdict} {peer_name} ({our_time:.3f} s, {peer_time:.3f} s); "
        f"{peak_megabytes(ours):.0f} MB",
        flush=True,
    )


def bundles():
    for name, turns, words in (("long", 13500, 200), ("tiny", 58000, 2)):
        generate.write_run("run.jsonl", turns, words)
        shell(f"sf-hash --seal {name}.sftrace --overwrite run.jsonl")
        events = f"{name}.sftrace/events.jsonl"
        size = f"{os.path.getsize(events) / 1e6:.0f} MB of {name} events"
        verify = f"sf-validate --verify-integrity --report {name}.sftrace"
        compare(f"verify {size}", verify, "openssl", f"openssl dgst -sha256 {events}", peer_runs=9)
        compare(
            f"reconstruct {size}", f"sf-reconstruct {name}.sftrace", "jq -c .", f"jq -c . {events}"
        )


def start():
    for stage in ("validate", "hash", "reconstruct", "match", "replay"):
        print(f"start sf-{stage}: {seconds(f'sf-{stage} --version', 200) * 1000:.1f} ms")


def sessions():
    for action, peer_runs in (("record", 1), ("replay", 3)):
        ours, peer = (f"{AGENT} {name} {action} {name}.sftrace" for name in ("sftrace", "stepfork"))
        compare(f"{action} 10,000 calls from Python", ours, "Stepfork", peer, 5, peer_runs)


def imports():
    generate.write_langfuse("export.jsonl", 1600, as_array=False)
    size = f"{os.path.getsize('export.jsonl') / 1e6:.0f} MB"
    compare(
        f"import {size} of Langfuse traces",
        "sf-import export.jsonl",
        "jq -c .",
        "jq -c . export.jsonl",
    )
    for form in ("JSON Lines", "array"):
        generate.write_langfuse("large.json", 16000, as_array=form == "array")
        size = f"{os.path.getsize('large.json') / 1e9:.1f} GB"
        print(
            f"import {size} as {form}: {peak_megabytes('sf-import large.json'):.0f} MB", flush=True
        )
        os.remove("large.json")


JOBS = {job.__name__: job for job in (bundles, start, imports, sessions)}

if __name__ == "__main__":
    os.makedirs(sys.argv[1], exist_ok=True)
    os.chdir(sys.argv[1])
    for job_name in sys.argv[2:] or JOBS:
        JOBS[job_name]()
