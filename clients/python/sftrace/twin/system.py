"""The output of sf-reconstruct as typed objects. docs/formats.md describes the fields."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from .._programs import encode
from ._records import Record, from_json, to_json

SYSTEM_VERSION = 1


@dataclass
class ObservedToolCall(Record):
    arguments: dict[str, Any]
    response: Any = None
    observed_at: str | None = None


@dataclass
class ArgumentProfile(Record):
    observed_types: list[str]
    distinct_value_count: int
    sample_values: list[Any]
    numeric_range: tuple[float, float] | None = None
    string_length_range: tuple[int, int] | None = None


@dataclass
class ToolBehaviorProfile(Record):
    tool_name: str
    n_calls_observed: int
    argument_profiles: dict[str, ArgumentProfile]
    response_key_set: list[str]
    example_calls: list[ObservedToolCall]


@dataclass
class ToolSpec(Record):
    name: str
    description: str
    parameters: dict[str, Any]
    behavior: ToolBehaviorProfile
    declared: dict[str, Any] | None = None


@dataclass
class RoleSpec(Record):
    role: str
    name: str
    system_prompt: str
    system_prompt_source: Literal["observed", "unavailable"]
    tools: list[str]


@dataclass
class OrchestrationNode(Record):
    role: str
    name: str


@dataclass
class OrchestrationEdge(Record):
    from_role: str
    to_role: str
    trigger: str | None
    n_observed: int


@dataclass
class OrchestrationGraph(Record):
    source: Literal["observed", "unavailable"]
    nodes: list[OrchestrationNode]
    edges: list[OrchestrationEdge]
    entry_role: str | None
    terminal_roles: list[str]
    exit_roles: list[str]
    pattern: Literal["single_agent", "pipeline", "supervisor_delegates", "unclassified"]


@dataclass
class Provenance(Record):
    trace_count: int
    source_agent_name: str | None
    other_groups_found: list[Any]
    warnings: list[str]
    extraction_date: str
    project_id: str | None


@dataclass
class ReconstructedSystem(Record):
    label: str
    roles: list[RoleSpec]
    tools: dict[str, ToolSpec]
    orchestration: OrchestrationGraph
    provenance: Provenance

    def role(self, role: str) -> RoleSpec:
        """The role with this identifier or display name."""
        for spec in self.roles:
            if role.lower() in (spec.role, spec.name.lower()):
                return spec
        raise KeyError(f"no role {role!r}; there are: {[spec.role for spec in self.roles]}")

    def to_json(self) -> str:
        """The line that the programs read, with any changes made to this object."""
        return encode({"sf_system": SYSTEM_VERSION, **to_json(self)}) + "\n"


def _argument(members: dict[str, Any]) -> ArgumentProfile:
    ranges = ("numeric_range", "string_length_range")
    pairs = {name: tuple(members[name]) for name in ranges if members.get(name)}
    return from_json(ArgumentProfile, members, **pairs)


def _tool(members: dict[str, Any]) -> ToolSpec:
    seen = members["behavior"]
    behavior = from_json(
        ToolBehaviorProfile,
        seen,
        argument_profiles={name: _argument(v) for name, v in seen["argument_profiles"].items()},
        example_calls=[from_json(ObservedToolCall, call) for call in seen["example_calls"]],
    )
    return from_json(ToolSpec, members, behavior=behavior)


def _graph(members: dict[str, Any]) -> OrchestrationGraph:
    return from_json(
        OrchestrationGraph,
        members,
        nodes=[from_json(OrchestrationNode, node) for node in members["nodes"]],
        edges=[from_json(OrchestrationEdge, edge) for edge in members["edges"]],
    )


def parse_system(json_text: str | bytes) -> ReconstructedSystem:
    """One system, as sf-reconstruct prints it. Anything else is a ValueError."""
    expected = f"expected one system of version {SYSTEM_VERSION} (sf reconstruct --agent NAME)"
    try:
        members = json.loads(json_text)
        if members["sf_system"] != SYSTEM_VERSION:
            raise ValueError(f"{expected}, but this is version {members['sf_system']!r}")
        return from_json(
            ReconstructedSystem,
            members,
            roles=[from_json(RoleSpec, role) for role in members["roles"]],
            tools={name: _tool(tool) for name, tool in members["tools"].items()},
            orchestration=_graph(members["orchestration"]),
            provenance=from_json(Provenance, members["provenance"]),
        )
    except KeyError as error:
        raise ValueError(f"{expected}, but {error} is missing") from None
    except (json.JSONDecodeError, TypeError, AttributeError) as error:
        raise ValueError(f"{expected}: {error}") from None


def load_system(path: str | os.PathLike[str]) -> ReconstructedSystem:
    return parse_system(Path(path).read_bytes())
