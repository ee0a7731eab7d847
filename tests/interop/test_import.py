"""Real multi-agent apps under real instrumentation reconstruct to the graph that was built."""

import sys
from pathlib import Path

import pytest
import stepfork
from commands import APPS, ROOT, module, records, run
from scripted_model import call


def helpdesk(request):
    tools = [tool["function"]["name"] for tool in request.get("tools", [])]
    if "transfer_to_billing" in tools:
        return call("transfer_to_billing")
    if tools and 'paid"' not in str(request["messages"][-1]["content"]):
        return call("lookup_invoice", invoice_id="inv_7")
    return "Yes."


@pytest.mark.parametrize(
    ("framework", "instrumentation", "form", "trigger"),
    [
        ("langgraph", "openinference", "otlp", "sequence"),
        ("langgraph", "openllmetry", "console", "sequence"),
        ("agents", "openinference", "console", "handoff"),
    ],
)
def test_an_instrumented_app_reconstructs(model, framework, instrumentation, form, trigger):
    model.script = helpdesk
    run(sys.executable, APPS / "instrumented.py", framework, instrumentation, form, "export.json")
    [report] = records("sf-import", "--report", "export.json")
    assert (report["replayable"], report["llm_calls"]) == (True, len(model.requests))

    [system] = records("sf", "reconstruct", "export.json")
    assert system["label"] == "helpdesk"
    assert [(role["role"], role["system_prompt"], role["tools"]) for role in system["roles"]] == [
        ("billing", "You answer billing questions.", ["lookup_invoice"]),
        ("triage", "You route requests.", []),
    ]
    edges = system["orchestration"]["edges"]
    assert [(edge["from_role"], edge["to_role"], edge["trigger"]) for edge in edges] == [
        ("triage", "billing", trigger)
    ]
    tool = system["tools"]["lookup_invoice"]
    [example] = tool["behavior"]["example_calls"]
    assert (example["arguments"], example["response"]) == (
        {"invoice_id": "inv_7"},
        {"status": "paid"},
    )
    assert tool["declared"]["description"] == "Find an invoice."


def test_stepfork_verifies_imported_bundles():
    run(
        "sf",
        "import",
        ROOT / "fixtures/exports/langfuse.json",
        ROOT / "fixtures/exports/openai-agents.json",
        "-o",
        "runs",
    )
    for bundle in Path("runs").iterdir():
        module("stepfork", "validate", "--verify-integrity", bundle)
    assert stepfork.Trace.load("runs/t1.sftrace").agent_name == "helpdesk"
