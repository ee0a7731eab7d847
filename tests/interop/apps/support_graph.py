"""A LangGraph agent with a bug, written once for either library: LIBRARY names which."""

import importlib
import json
import os

from langchain_core.messages import HumanMessage
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

hooks = importlib.import_module(os.environ.get("LIBRARY", "sftrace") + ".integrations.langgraph")


@hooks.traced_tool
def lookup_order(order_id: str, currency: str = "EUR") -> dict:
    """Find an order."""
    with open("effects", "a") as effects:
        print(order_id, file=effects)
    return {"currency": currency, "total": 450.0}


model = hooks.traced_chat_model(ChatOpenAI(model="small-1", max_retries=0)).bind_tools(
    [lookup_order]
)


def build(node):
    graph = (
        StateGraph(MessagesState)
        .add_node("agent", node)
        .add_node("tools", ToolNode([lookup_order]))
    )
    graph.add_edge(START, "agent").add_conditional_edges("agent", tools_condition).add_edge(
        "tools", "agent"
    )
    return graph.compile()


def decide(state):
    total = json.loads(state["messages"][-2].content)["total"]
    is_over_limit = os.environ.get("FIXED") and total > 200
    return {"decision": "escalate" if is_over_limit else state["messages"][-1].content}


def ask(state):
    return {"messages": [model.invoke(state["messages"])]}


async def ask_async(state):
    return {"messages": [await model.ainvoke(state["messages"])]}


def question():
    return {"messages": [HumanMessage("Refund A-7?")]}


def main():
    return decide(build(ask).invoke(question()))


async def main_async():
    return decide(await build(ask_async).ainvoke(question()))


def main_streaming():
    *_, (_, state) = build(ask).stream(question(), stream_mode=["messages", "values"])
    return decide(state)
