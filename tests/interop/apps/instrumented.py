"""Usage: instrumented.py FRAMEWORK INSTRUMENTATION FORM FILE

Run a triage agent that passes a question to billing, under real instrumentation, and export it.
"""

import json
import sys

from google.protobuf.json_format import MessageToDict
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter


def lookup_invoice(invoice_id: str) -> str:
    """Find an invoice."""
    return json.dumps({"status": "paid"})


def run_langgraph(instrumentation, provider):
    from langchain_core.messages import SystemMessage
    from langchain_openai import ChatOpenAI
    from langgraph.graph import START, MessagesState, StateGraph
    from langgraph.prebuilt import ToolNode, tools_condition

    if instrumentation == "openinference":
        from openinference.instrumentation.langchain import LangChainInstrumentor as Instrumentor
    else:
        from opentelemetry.instrumentation.langchain import LangchainInstrumentor as Instrumentor
    Instrumentor().instrument(tracer_provider=provider)

    def asks(prompt, model):
        return lambda state: {
            "messages": [model.invoke([SystemMessage(prompt), *state["messages"]])]
        }

    model = ChatOpenAI(model="small-1")
    graph = StateGraph(MessagesState)
    graph.add_node("triage", asks("You route requests.", model))
    graph.add_node(
        "billing", asks("You answer billing questions.", model.bind_tools([lookup_invoice]))
    )
    graph.add_node("tools", ToolNode([lookup_invoice]))
    graph.add_edge(START, "triage").add_edge("triage", "billing").add_edge("tools", "billing")
    graph.add_conditional_edges("billing", tools_condition)
    graph.compile().invoke({"messages": [("user", "Is invoice 7 paid?")]})


def run_agents_sdk(instrumentation, provider):
    import agents
    from openinference.instrumentation.openai_agents import OpenAIAgentsInstrumentor

    agents.set_trace_processors([])  # the default one would upload
    agents.set_default_openai_api("chat_completions")
    OpenAIAgentsInstrumentor().instrument(tracer_provider=provider)
    tools = [agents.function_tool(lookup_invoice)]
    billing = agents.Agent(
        "Billing", instructions="You answer billing questions.", model="small-1", tools=tools
    )
    triage = agents.Agent(
        "Triage", instructions="You route requests.", model="small-1", handoffs=[billing]
    )
    agents.Runner.run_sync(triage, "Is invoice 7 paid?")


def main(framework, instrumentation, form, path):
    exporter = InMemorySpanExporter()
    provider = TracerProvider(resource=Resource({"service.name": "helpdesk"}))
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    {"langgraph": run_langgraph, "agents": run_agents_sdk}[framework](instrumentation, provider)
    spans = exporter.get_finished_spans()
    with open(path, "w") as file:
        if form == "otlp":
            json.dump(MessageToDict(encode_spans(spans)), file)
        else:
            file.writelines(span.to_json() + "\n" for span in spans)


if __name__ == "__main__":
    main(*sys.argv[1:])
