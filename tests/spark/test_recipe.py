"""The recipe, submitted to real Spark in local mode, on loopback and without its UI."""

import itertools
import json
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
SETTINGS = {
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.host": "127.0.0.1",
    "spark.log.level": "ERROR",
}
ODD_RUN = [
    {"type": "run_start", "run_id": "odd"},
    {"type": "tool_call", "name": "echo", "input": {"text": "für 注文\u2028\n"}},
    {"type": "tool_result", "name": "echo", "output": 129.0},
    {"type": "run_end", "run_status": "completed"},
]


def stage(*command, stdin):
    return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, check=True).stdout


def fixture_runs():
    """The lines of each run, by its id."""
    streams = [path.read_bytes() for path in sorted(HERE.glob("../../fixtures/streams/*.jsonl"))]
    streams.append("".join(json.dumps(event) + "\n" for event in ODD_RUN).encode())
    runs = {}
    for line in stage("sf-hash", stdin=b"".join(streams)).splitlines(keepends=True):
        runs.setdefault(json.loads(line)["run_id"], []).append(line)
    return runs


class Recipe(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def submit(self, lines, partitions):
        (self.folder / "runs.jsonl").write_bytes(b"".join(lines))
        command = ["spark-submit", "--master", "local[2]"]
        for name, value in SETTINGS.items():
            command += ["--conf", f"{name}={value}"]
        command += [HERE / "reconstruct.py", "runs.jsonl", "system.json", str(partitions)]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=300)

    def test_interleaved_runs_give_the_system_of_one_pass(self):
        runs = fixture_runs()
        mixed = [line for turn in itertools.zip_longest(*runs.values()) for line in turn if line]
        done = self.submit(mixed, 5)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

        # PYTHONHASHSEED is fixed, so this is the order in which the partitions hold the runs.
        order = sorted(runs, key=lambda run_id: (hash(run_id) % 5, run_id))
        self.assertGreater(len({hash(run_id) % 5 for run_id in runs}), 2)
        whole = stage("sf-reconstruct", stdin=b"".join(b"".join(runs[each]) for each in order))
        self.assertEqual((self.folder / "system.json").read_bytes(), whole)

    def test_a_failed_shard_fails_the_job(self):
        done = self.submit([b'{"run_id":"r","type":"nonsense"}\n'], 2)
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("unknown event type", done.stdout + done.stderr)
        self.assertFalse((self.folder / "system.json").exists())
