"""Reconstructed systems, run by the real frameworks against the scripted model."""

import asyncio
import os
from pathlib import Path

import pytest
import sftrace.agno
import sftrace.langgraph
from agno.models.openai import OpenAIChat
from commands import run
from langchain_openai import ChatOpenAI
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from sftrace import (
    OrchestrationMappingError,
    OrchestrationUnavailableError,
    ToolCallUnavailableError,
    build_reconstructed_system,
)
from twins import AGENTS, CALLS, RAISE, RESPONSES, UNSEEN, emitted, received, script, system_of

QUESTION = {"messages": [("user", "Help me.")]}


def tool_loop(_role, tools):
    """A node that swallows its tools' errors."""
    chat = ChatOpenAI(model="scripted")
    chat = chat.bind_tools(tools) if tools else chat
    loop = StateGraph(MessagesState)
    loop.add_node("model", lambda state: {"messages": [chat.invoke(state["messages"])]})
    loop.add_node("tools", ToolNode(tools, handle_tool_errors=True))
    loop.add_edge(START, "model").add_edge("tools", "model")
    return loop.add_conditional_edges("model", tools_condition).compile()


def research_once(state):
    return END if any(message.type == "tool" for message in state["messages"]) else "researcher"


def graph_of(agent, **options):
    routers = {"supervisor": research_once} if agent == "support-team" else None
    return sftrace.langgraph.adapt(
        system_of(agent),
        state_schema=MessagesState,
        node_factory=tool_loop,
        routers=routers,
        **options,
    )


def agno_of(agent, **options):
    return sftrace.agno.adapt(system_of(agent), model=OpenAIChat(id="scripted"), **options)


@pytest.mark.parametrize("agent", AGENTS)
def test_langgraph_receives_recorded_responses(model, agent):
    model.script = script(CALLS)
    assert graph_of(agent).invoke(QUESTION)["messages"][-1].content == "done"
    assert RESPONSES[agent] in received(model)


def test_langgraph_tells_the_model_of_a_miss(model):
    model.script = script(UNSEEN)
    asyncio.run(graph_of("invoice-agent").ainvoke(QUESTION))
    assert received(model)[0]["error"] == "tool_call_unavailable"
    assert "paid" not in str(model.requests)


@pytest.mark.parametrize("agent", AGENTS)
def test_langgraph_raises_a_swallowed_miss_and_runs_again(model, agent):
    graph = graph_of(agent, replay_config=RAISE)
    model.script = script(UNSEEN)
    with pytest.raises(ToolCallUnavailableError):
        graph.invoke(QUESTION)
    model.script = script(CALLS)
    graph.invoke(QUESTION)


def test_arguments_may_have_the_frameworks_own_names(model):
    arguments = {"config": 1, "run_manager": 2, "agent": 3, "from": 4}
    model.script = script({"lookup_invoice": arguments})
    graph = graph_of("invoice-agent", replay_config=RAISE)
    agent = agno_of("invoice-agent", replay_config=RAISE)
    for start in (
        lambda: graph.invoke(QUESTION),
        lambda: asyncio.run(graph.ainvoke(QUESTION)),
        lambda: agent.run("Help me."),
    ):
        with pytest.raises(ToolCallUnavailableError) as caught:
            start()
        assert caught.value.result.arguments == arguments


def test_langgraph_refuses_to_guess():
    options = {"state_schema": MessagesState, "node_factory": tool_loop}
    with pytest.raises(OrchestrationUnavailableError):
        sftrace.langgraph.adapt(build_reconstructed_system([]), **options)
    with pytest.raises(OrchestrationMappingError, match="supervisor"):
        sftrace.langgraph.adapt(system_of("support-team"), **options)
    with pytest.raises(OrchestrationMappingError, match="unclassified"):
        sftrace.langgraph.adapt(system_of("multi-hub"), **options)


@pytest.mark.parametrize(
    ("agent", "kind"), list(zip(AGENTS, ["Agent", "Workflow", "Team"], strict=True))
)
def test_agno_receives_recorded_responses(model, agent, kind):
    model.script = script(CALLS)
    twin = agno_of(agent)
    assert type(twin).__name__ == kind
    assert twin.run("Help me.").content == "done"
    assert RESPONSES[agent] in received(model)


@pytest.mark.parametrize("agent", AGENTS)
def test_agno_raises_a_swallowed_miss_and_runs_again(model, agent):
    twin = agno_of(agent, replay_config=RAISE)
    model.script = script(UNSEEN)
    with pytest.raises(ToolCallUnavailableError):
        twin.run("Help me.")
    with pytest.raises(ToolCallUnavailableError):
        asyncio.run(twin.arun("Help me."))
    model.script = script(CALLS)
    twin.run("Help me.")


@pytest.mark.parametrize("agent", AGENTS)
def test_emitted_langgraph_module_runs(model, agent):
    model.script = script(CALLS)
    routers = {"supervisor": research_once} if agent == "support-team" else {}
    build = emitted("langgraph", system_of(agent), *(f"--router={role}" for role in routers))
    build(ChatOpenAI(model="scripted"), routers=routers).invoke(QUESTION)
    assert RESPONSES[agent] in received(model)


@pytest.mark.parametrize("agent", AGENTS)
def test_emitted_agno_module_runs(model, agent):
    model.script = script(CALLS)
    emitted("agno", system_of(agent))(model=OpenAIChat(id="scripted")).run("Help me.")
    assert RESPONSES[agent] in received(model)


def test_crewai_in_its_own_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("OTEL_SDK_DISABLED", "true")
    monkeypatch.setenv("HOME", str(tmp_path))
    cases = Path(__file__).with_name("crewai_cases.py")
    run(os.environ["SF_CREWAI_PYTHON"], "-m", "pytest", "-q", "-p", "no:cacheprovider", cases)
