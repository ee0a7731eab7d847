"""A system reconstructed from traces, whose tools answer from history."""

from .build import Environment, build_reconstructed_system
from .errors import (
    MissingRoleFieldError,
    OrchestrationMappingError,
    OrchestrationUnavailableError,
    ToolCallUnavailableError,
)
from .matching import MatchResult, ReplayConfig, replay_tool_call
from .system import (
    ArgumentProfile,
    ObservedToolCall,
    OrchestrationEdge,
    OrchestrationGraph,
    OrchestrationNode,
    Provenance,
    ReconstructedSystem,
    RoleSpec,
    ToolBehaviorProfile,
    ToolSpec,
    load_system,
    parse_system,
)

__all__ = [
    "ArgumentProfile",
    "Environment",
    "MatchResult",
    "MissingRoleFieldError",
    "ObservedToolCall",
    "OrchestrationEdge",
    "OrchestrationGraph",
    "OrchestrationMappingError",
    "OrchestrationNode",
    "OrchestrationUnavailableError",
    "Provenance",
    "ReconstructedSystem",
    "ReplayConfig",
    "RoleSpec",
    "ToolBehaviorProfile",
    "ToolCallUnavailableError",
    "ToolSpec",
    "build_reconstructed_system",
    "load_system",
    "parse_system",
    "replay_tool_call",
]
