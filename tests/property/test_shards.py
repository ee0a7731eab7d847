"""Merging shards, in order and in any grouping, gives the bytes of one pass."""

import os
import random
import unittest
from unittest import mock

from programs import jsonl, output

# Few of each, so that shards overlap. Some numbers are equal as doubles, or but for their type.
VALUES = [None, True, 0, -0.0, 1, 1.0, 2.5, -7, 2**53, float(2**53), 2**53 + 1, -(2**53) - 1]
VALUES += ["", "é", "ord_1", "ord_2", "a long text", [1], {"k": 1}, {"k": 1.0}]
ROLES = ["Lead", "lead", "clerk", "Back Office"]
TOOLS = ["find", "find", "edit", "transfer_to_clerk", "transfer_to_nobody"]


def model_call(rng):
    tool = {"name": rng.choice(TOOLS), "description": rng.choice([None, "A", "B"])}
    if rng.random() < 0.3:
        tool["parameters"] = {"title": rng.choice("AB")}
    body = {"system": rng.choice("PQRS"), "tools": [tool] * rng.randrange(2)}
    yield {"type": "llm_request", "model": rng.choice("mno"), "input": body}
    yield {"type": "llm_response", "output": "ok"}


def tool_call(rng):
    name = rng.choice(TOOLS)
    arguments = {key: rng.choice(VALUES) for key in rng.sample("xy", rng.randrange(3))}
    if rng.random() < 0.6:
        arguments = {"id": rng.choice(["ord_1", "ord_2"])}
    time = f"2026-01-01T00:00:{rng.randrange(60):02}Z"
    yield {"type": "tool_call", "name": name, "input": arguments, "timestamp": time}
    status = rng.choice(["ok"] * 8 + ["error", "skipped"])
    yield {"type": "tool_result", "name": name, "output": {rng.choice("ab"): 1}, "status": status}


def role(rng):
    yield {"type": "state_change", "key": "role", "after": rng.choice(ROLES)}


def random_run(rng, number):
    manifest = {"format": "stepfork", "schema_version": "0.1", "status": "running"}
    manifest["run_id"] = f"run_{number}"
    lines = [{**manifest, "agent_name": rng.choice("aab"), "created_at": "2026-01-01T00:00:00Z"}]
    lines.append({"type": "run_start"})
    for _ in range(rng.choice([0, 3, 10, 80])):
        lines += rng.choice([model_call, role, tool_call, tool_call, tool_call])(rng)
    if rng.random() < 0.9:
        lines.append({"type": "run_end", "run_status": "completed"})
    return jsonl(lines)


def state_of(rng, runs, options):
    """One shard, or a merge of the states of two or three stretches, some of which are empty."""
    if len(runs) < 2 or rng.random() < 0.2:
        return output("sf-reconstruct", "--shard", *options, stdin=b"".join(runs))
    return output("sf-reconstruct", "--merge", "--shard", stdin=states_of(rng, runs, options))


def states_of(rng, runs, options):
    cuts = [0, *sorted(rng.choices(range(len(runs)), k=rng.randint(1, 2))), len(runs)]
    stretches = [runs[start:end] for start, end in zip(cuts, cuts[1:], strict=False)]
    return b"".join(state_of(rng, stretch, options) for stretch in stretches)


@mock.patch.dict(os.environ, SOURCE_DATE_EPOCH="0")
class Shards(unittest.TestCase):
    def test_any_grouping_equals_one_pass(self):
        for seed in range(int(os.environ.get("SF_SEEDS", "20"))):
            rng = random.Random(seed)
            runs = [random_run(rng, number) for number in range(rng.randint(2, 9))]
            options = ["--max-examples", rng.choice([0, 1, 4, 12])]
            with self.subTest(seed=seed):
                states = states_of(rng, runs, options)
                whole = b"".join(runs)
                self.assertEqual(
                    output("sf-reconstruct", "--merge", stdin=states),
                    output("sf-reconstruct", *options, stdin=whole),
                )
                self.assertEqual(
                    output("sf-reconstruct", "--merge", "--shard", stdin=states),
                    output("sf-reconstruct", "--shard", *options, stdin=whole),
                )
