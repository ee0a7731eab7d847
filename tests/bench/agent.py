"""Usage: agent.py LIBRARY record|replay BUNDLE.  Ten thousand tool calls through either library."""

import importlib
import sys

name, action, bundle = sys.argv[1:]
library = importlib.import_module(name)


@library.trace_tool
def lookup(order_id, limit):
    return {"order_id": order_id, "status": "shipped", "total": 12.5 * limit}


def main():
    for number in range(10000):
        lookup(f"ord_{number}", number % 7)


if action == "record":
    with library.record("bench", output=bundle, overwrite=True):
        main()
else:
    with library.ReplaySession.from_trace(bundle) as replay:
        main()
        replay.verify_complete()
