"""The reconstructed systems that every framework runs, and a model's script for them."""

import json
import runpy
from pathlib import Path

from commands import ROOT, run
from scripted_model import call
from sftrace.twin import ReplayConfig, build_reconstructed_system

RAISE = ReplayConfig(on_unavailable="raise")
AGENTS = ["invoice-agent", "support-pipeline", "support-team"]
CALLS = {
    "lookup_invoice": {"invoice_id": "inv_1001"},
    "issue_refund": {"order_id": "ord_1", "amount": 19.99},
    "search_docs": {"query": "how do I reset my password"},
}
RESPONSES = {
    "invoice-agent": {"status": "paid", "amount": 129.0},
    "support-pipeline": {"refunded": True},
    "support-team": {"hits": ["Open Settings, then Security."]},
}
UNSEEN = {
    "lookup_invoice": {"invoice_id": "inv_1006"},
    "issue_refund": {"order_id": "ord_77", "amount": 3},
    "search_docs": {"query": "zzz"},
}
DELEGATIONS = {
    "delegate_task_to_member": {"member_id": "researcher", "task": "Find it."},
    "delegate_work_to_coworker": {"coworker": "researcher", "task": "Find it.", "context": "None."},
}


def system_of(agent):
    return build_reconstructed_system(ROOT / "fixtures" / "streams" / f"{agent}.jsonl")


def script(calls):
    """Calls the first tool on offer that it knows, and ends once that has answered."""

    def reply(request):
        offered = [tool["function"]["name"] for tool in request.get("tools", [])]
        if not any(message["role"] == "tool" for message in request["messages"]):
            for name, arguments in {**calls, **DELEGATIONS}.items():
                if name in offered:
                    return call(name, **arguments)
        return "done"

    return reply


def received(model):
    """The JSON objects that the model got from tools."""
    messages = [message for request in model.requests for message in request["messages"]]
    texts = [message["content"] for message in messages if message["role"] == "tool"]
    return [json.loads(text) for text in texts if text.startswith("{")]


def emitted(framework, system, *options):
    """The `build` of the module that sf-adapt writes."""
    source = run("sf-adapt", framework, "--emit=python", *options, stdin=system.to_json()).stdout
    Path("emitted.py").write_text(source)
    return runpy.run_path("emitted.py")["build"]
