"""A reconstructed system as a CrewAI crew."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from typing import Any

from ._extras import missing
from .twin import ReconstructedSystem, ReplayConfig, ToolSpec
from .twin._plan import plan_for, process_options
from .twin._toolbox import Toolbox, as_text, description_of, parameters_of

try:
    from crewai import Agent, Crew, Process, Task
    from crewai.tools.base_tool import Tool
    from pydantic import BaseModel, ConfigDict
except ModuleNotFoundError as error:
    raise missing("crewai", "CrewAI") from error


def _tool(spec: ToolSpec, toolbox: Toolbox) -> Any:
    # CrewAI makes a model give every argument, so null has to stand for an omitted one.
    schema = parameters_of(spec)
    optional = set(schema["properties"]) - set(schema.get("required", ()))
    for name in optional:
        schema["properties"][name] = {"anyOf": [schema["properties"][name], {"type": "null"}]}
    profiles = spec.behavior.argument_profiles
    omissible = optional - {
        name for name in profiles if "NoneType" in profiles[name].observed_types
    }

    class Arguments(BaseModel):
        # Without fields, any name is allowed and no value is coerced.
        model_config = ConfigDict(extra="allow")

        @classmethod
        def model_json_schema(cls, *_args: Any, **_kwargs: Any) -> dict[str, Any]:
            return copy.deepcopy(schema)

    def call(**arguments: Any) -> str:
        given = {k: v for k, v in arguments.items() if v is not None or k not in omissible}
        return as_text(toolbox.answer(spec.name, given))

    return Tool(name=spec.name, description=description_of(spec), args_schema=Arguments, func=call)


def _text_options(option: str, texts: Mapping[str, str] | None) -> list[str]:
    return [f"{option}={role}={text}" for role, text in (texts or {}).items()]


def adapt(
    system: ReconstructedSystem,
    *,
    goals: Mapping[str, str] | None = None,
    task_descriptions: Mapping[str, str] | None = None,
    expected_outputs: Mapping[str, str] | None = None,
    process: Process | str | None = None,
    llm: Any = None,
    replay_config: ReplayConfig | None = None,
) -> Crew:
    """A sequential crew, or a hierarchical one managed by the supervisor.

    The three mappings are by role. `process` is needed for an unclassified graph.
    """
    options = [
        *_text_options("--goal", goals),
        *_text_options("--task", task_descriptions),
        *_text_options("--expected-output", expected_outputs),
        *process_options(process),
    ]
    plan = plan_for("crewai", system, options)
    toolbox = Toolbox(system, replay_config)
    roles = {role["role"]: role for role in plan["roles"]}
    manager = plan["manager"]

    def agent(name: str) -> Agent:
        tools = [] if name == manager else roles[name]["tools"]
        return Agent(
            role=name,
            goal=roles[name]["goal"],
            backstory=roles[name]["system_prompt"] or "",
            tools=[_tool(system.tools[tool], toolbox) for tool in tools],
            allow_delegation=name == manager,
            llm=llm,
            cache=False,
        )

    def task(name: str) -> Task:
        return Task(
            description=roles[name]["description"],
            expected_output=roles[name]["expected_output"],
            agent=agents.get(name),
        )

    def start_run(inputs: Any) -> Any:
        toolbox.start_run()
        return inputs

    def check(_output: Any) -> None:
        toolbox.check()

    agents = {name: agent(name) for name in plan["order"]}
    return Crew(
        name=plan["label"],
        agents=list(agents.values()),
        tasks=[task(name) for name in [*agents, *([manager] if manager else [])]],
        process=Process(plan["process"]),
        manager_agent=agent(manager) if manager else None,
        cache=False,  # a repeated call may have a different recorded response
        before_kickoff_callbacks=[start_run],
        task_callback=check,
    )
