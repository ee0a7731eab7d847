"""A reconstructed system as an Agno agent, workflow or team."""

from __future__ import annotations

import functools
import inspect
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from typing import Any

from ._extras import missing
from .twin import ReconstructedSystem, ReplayConfig, ToolSpec
from .twin._plan import plan_for, process_options
from .twin._toolbox import Toolbox, as_text, description_of, parameters_of

try:
    from agno.agent import Agent
    from agno.team import Team
    from agno.tools.function import Function
    from agno.workflow import Step, Workflow
except ModuleNotFoundError as error:
    raise missing("agno", "Agno") from error


def _tool(spec: ToolSpec, toolbox: Toolbox) -> Function:
    return Function(
        name=spec.name,
        description=description_of(spec),
        parameters=parameters_of(spec),
        entrypoint=toolbox.function(spec.name, as_text),
        skip_entrypoint_processing=True,
    )


def _as_twin_run(method: Callable[..., Any], toolbox: Toolbox) -> Callable[..., Any]:
    """Wraps run or arun. Agno's hooks will not do, since it swallows their exceptions too."""

    def stream(events: Iterator[Any]) -> Iterator[Any]:
        yield from events
        toolbox.check()

    async def async_stream(events: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for event in events:
            yield event
        toolbox.check()

    async def awaited(pending: Awaitable[Any]) -> Any:
        return checked(await pending)

    def checked(outcome: Any) -> Any:
        if inspect.isawaitable(outcome):
            return awaited(outcome)
        if isinstance(outcome, AsyncIterator):
            return async_stream(outcome)
        if isinstance(outcome, Iterator):
            return stream(outcome)
        toolbox.check()
        return outcome

    @functools.wraps(method)
    def run(*args: Any, **kwargs: Any) -> Any:
        toolbox.start_run()
        return checked(method(*args, **kwargs))

    return run


def adapt(
    system: ReconstructedSystem,
    *,
    process: str | None = None,
    model: Any = None,
    replay_config: ReplayConfig | None = None,
) -> Agent | Workflow | Team:
    """An Agent for one role, a Workflow for a pipeline, or a Team led by the supervisor.

    `process` is "sequential" or "hierarchical", and is needed for an unclassified graph.
    """
    plan = plan_for("agno", system, process_options(process))
    toolbox = Toolbox(system, replay_config)
    settings = {
        role["role"]: {
            "name": role["role"],
            "model": model,
            "instructions": role["system_prompt"],
            "tools": [_tool(system.tools[name], toolbox) for name in role["tools"]],
            "telemetry": False,
        }
        for role in plan["roles"]
    }
    agents = [Agent(**settings[role]) for role in plan["order"]]

    twin: Agent | Workflow | Team
    if plan["manager"] is not None:
        twin = Team(members=[*agents], **settings[plan["manager"]])
    elif len(agents) == 1:
        twin = agents[0]
    else:
        steps: list[Any] = [Step(name=agent.name, agent=agent) for agent in agents]
        twin = Workflow(name=plan["label"], steps=steps, telemetry=False)
    for name in ("run", "arun"):
        setattr(twin, name, _as_twin_run(getattr(twin, name), toolbox))
    return twin
