"""What an adapter refuses, and what a tool without an answer raises."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .matching import MatchResult


class OrchestrationUnavailableError(Exception):
    """The traces showed no role, so there is nothing to wire up."""


class OrchestrationMappingError(Exception):
    """The graph does not fit the framework without a decision from the caller."""


class MissingRoleFieldError(Exception):
    """The framework needs a text for each role that traces do not hold."""

    def __init__(self, field: str, missing_roles: list[str], message: str | None = None) -> None:
        super().__init__(field, missing_roles, message)
        self.field = field
        self.missing_roles = missing_roles

    def __str__(self) -> str:
        return str(self.args[2] or f"{self.field!r} is missing for role(s): {self.missing_roles}")


class ToolCallUnavailableError(Exception):
    """History has no answer to a call, and the configuration says to raise."""

    def __init__(self, tool_name: str, result: MatchResult) -> None:
        super().__init__(tool_name, result)
        self.tool_name = tool_name
        self.result = result

    def __str__(self) -> str:
        return f"tool call to {self.tool_name!r} has no replayable match — {self.result.reason}"
