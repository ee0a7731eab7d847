"""Seeded data for the benchmarks: long escaped prompts, text that is not ASCII, and floats."""

import itertools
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


def langfuse_trace(rng, pool):
    """Three roles in turn, as the UI exports them: payloads and metadata are JSON in strings."""
    observations = []

    def observe(kind, name, parent, node, given, returned):
        number = len(observations)
        metadata = {"langgraph_node": node, "langgraph_step": number, "tags": ["seq:step:1"]}
        observations.append(
            {
                "id": f"{number:016x}",
                "traceId": "TRACE",
                "parentObservationId": parent,
                "type": kind,
                "name": name,
                "level": "DEFAULT",
                "model": "m" if kind == "GENERATION" else None,
                "startTime": f"2026-01-01T09:00:{number:02}.000Z",
                "endTime": f"2026-01-01T09:00:{number:02}.900Z",
                "input": json.dumps(given),
                "output": json.dumps(returned),
                "metadata": json.dumps(metadata),
                "usageDetails": {"input": 900, "output": 40},
                "latency": rng.random(),
            }
        )
        return observations[-1]["id"]

    for node in ("planner", "analyst", "writer"):
        messages = [{"role": role, "content": rng.choice(pool)} for role in ("system", "user")]
        parent = observe(
            "CHAIN", node, None, node, {"messages": messages}, {"text": rng.choice(pool)}
        )
        for turn in range(2):
            observe(
                "GENERATION",
                "chat",
                parent,
                node,
                messages,
                {"role": "assistant", "content": rng.choice(pool)},
            )
            observe(
                "TOOL",
                "lookup",
                parent,
                node,
                {"id": turn},
                {"text": rng.choice(pool), "sum": rng.random()},
            )
    return {"id": "TRACE", "name": "request", "tags": ["bench"], "observations": observations}


def write_langfuse(path, traces, *, as_array):
    rng = random.Random(2)
    pool = texts(rng, 200)
    samples = [json.dumps(langfuse_trace(rng, pool), ensure_ascii=False) for _ in range(50)]
    with open(path, "w", encoding="utf-8") as file:
        for number in range(traces):
            before = ("," if number else "[") if as_array else "\n" * bool(number)
            file.write(before + samples[number % 50].replace("TRACE", f"{number:032x}"))
        file.write("]\n" if as_array else "\n")


def vocabulary(rng):
    """Made-up words of English letter frequencies, and weights that follow Zipf's law."""
    letters = "eeeeeettttaaaaooooiiinnnssshhhrrrddllcumwfgypbvkü"
    words = ["".join(rng.choices(letters, k=rng.randint(2, 9))) for _ in range(3000)]
    return words, list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))


def search_calls(examples, calls):
    """The arguments of recorded searches, and of new ones: half reworded and half unrelated."""
    rng = random.Random(3)
    words, weights = vocabulary(rng)

    def search():
        query = " ".join(rng.choices(words, cum_weights=weights, k=rng.randint(5, 14)))
        return {"query": query, "limit": rng.choice([5, 10, 20]), "lang": rng.choice(["en", "de"])}

    def reworded(arguments):
        query = arguments["query"].split()
        query.insert(rng.randrange(len(query)), rng.choice(words))
        return {**arguments, "query": " ".join(query)}

    recorded = [search() for _ in range(examples)]
    return recorded, [reworded(rng.choice(recorded)) if n % 2 else search() for n in range(calls)]


def write_lines(path, values):
    with open(path, "w") as file:
        file.writelines(json.dumps(value) + "\n" for value in values)


def tool_run(calls):
    """The events of a run that makes those calls of one tool, each with a response of its own."""
    yield {"type": "run_start"}
    for number, arguments in enumerate(calls):
        yield {"type": "tool_call", "name": "search", "input": arguments}
        yield {"type": "tool_result", "name": "search", "output": {"hit": number}}
    yield {"type": "run_end", "run_status": "completed"}


def write_runs(path, runs, turns, words):
    """Many runs, in which no order id comes twice. A template makes it quick at any size."""
    write_run(path, 20, words)
    with open(path) as file:
        start, *lines, end = file
    blocks = ["".join(lines[at : at + 4]) for at in range(0, len(lines), 4)]
    with open(path, "w") as file:
        for run in range(runs):
            file.write(start.replace("{", f'{{"run_id": "run_{run}", ', 1))
            for turn in range(turns):
                file.write(blocks[turn % 20].replace('"ord_', f'"ord_{run}_{turn}_'))
            file.write(end)


def write_distinct_values(path, count):
    """Runs of 100 calls of one tool, with ten new argument values in each."""
    calls = ({f"a{n}": f"v{first + n}" for n in range(10)} for first in range(0, count, 10))
    runs = (tool_run(itertools.islice(calls, 100)) for _ in range(count // 1000))
    write_lines(path, itertools.chain.from_iterable(runs))
