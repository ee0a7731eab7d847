"""A reconstructed system as a LangGraph graph. Recording one is in integrations.langgraph."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from ._extras import missing
from .twin import ReconstructedSystem, ReplayConfig, RoleSpec, ToolSpec
from .twin._plan import plan_for
from .twin._toolbox import Toolbox, description_of, parameters_of

try:
    from langchain_core.tools import StructuredTool
    from langgraph.graph import END, START, StateGraph
    from langgraph.graph.state import CompiledStateGraph
except ModuleNotFoundError as error:
    raise missing("langgraph", "LangGraph") from error


def _tool(spec: ToolSpec, toolbox: Toolbox) -> StructuredTool:
    class ReplayedTool(StructuredTool):
        # StructuredTool._run would take arguments named `config` or `run_manager` for its own.
        def _run(self, /, *_: Any, **arguments: Any) -> Any:
            return toolbox.answer(spec.name, arguments)

    return ReplayedTool(
        name=spec.name,
        description=description_of(spec),
        args_schema=parameters_of(spec),
        func=toolbox.function(spec.name),
    )


def adapt(
    system: ReconstructedSystem,
    *,
    state_schema: type[Any],
    node_factory: Callable[[RoleSpec, list[StructuredTool]], Any],
    routers: Mapping[str, Callable[..., Any]] | None = None,
    replay_config: ReplayConfig | None = None,
) -> CompiledStateGraph[Any, Any, Any, Any]:
    """A compiled graph with a node for each role, made by `node_factory(role_spec, tools)`.

    `routers` has a path function for each role that branches, which returns a destination or
    END. Passing it, even empty, also confirms that an unclassified graph was reviewed.
    """
    paths = {role.lower(): path for role, path in (routers or {}).items()}
    options = [] if routers is None else ["--reviewed", *(f"--router={role}" for role in paths)]
    plan = plan_for("langgraph", system, options)
    toolbox = Toolbox(system, replay_config)

    # These two are path functions, which run before and after a node of any kind.
    def start_twin_run(_state: Any) -> list[str]:
        toolbox.start_run()
        return list(plan["entry"])

    def check_twin_tools(_state: Any) -> list[str]:
        toolbox.check()
        return []

    graph = StateGraph(state_schema)
    for role in plan["roles"]:
        tools = [_tool(system.tools[name], toolbox) for name in role["tools"]]
        graph.add_node(role["role"], node_factory(system.role(role["role"]), tools))
        if tools:
            graph.add_conditional_edges(role["role"], check_twin_tools, [])
    graph.add_conditional_edges(START, start_twin_run, plan["entry"])
    for edge in plan["edges"]:
        graph.add_edge(edge["from_role"], edge["to_role"])
    for role, destinations in plan["routers"].items():
        graph.add_conditional_edges(role, paths[role], [*destinations, END])
    for role in plan["finish"]:
        graph.add_edge(role, END)
    return graph.compile(name=plan["label"])
