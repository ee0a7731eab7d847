"""Seeded data for the benchmarks: long escaped prompts, text that is not ASCII, and floats."""

import json
import random

WORDS = [
    "please",
    "check",
    "the",
    '"order"',
    "total\n",
    "refund",
    "für",
    "Kunden",
    "注文",
    "invoice",
    "account",
    "shipped",
    "on",
    "Monday",
]


def texts(rng, words):
    return [" ".join(rng.choices(WORDS, k=words)) for _ in range(500)]


def write_run(path, turns, words):
    """One run with a model call and a tool call in each turn."""
    rng = random.Random(1)
    pool = texts(rng, words)
    with open(path, "w") as file:

        def emit(kind, **fields):
            print(json.dumps({"type": kind, **fields}), file=file)

        emit("run_start")
        for turn in range(turns):
            messages = [
                {"role": role, "content": rng.choice(pool)}
                for role in ("system", "user", "assistant")
            ]
            emit("llm_request", provider="acme", model="m", input={"messages": messages})
            emit("llm_response", output={"text": "ok"})
            emit(
                "tool_call",
                name=f"tool_{turn % 20}",
                input={"id": f"ord_{turn}", "limit": turn % 7},
            )
            emit(
                "tool_result",
                name=f"tool_{turn % 20}",
                output={"text": rng.choice(pool), "sum": rng.random()},
            )
        emit("run_end", run_status="completed", output="done")
