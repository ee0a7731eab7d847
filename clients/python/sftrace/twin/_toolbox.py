"""The tools of one adapted system, in no framework's terms."""

from __future__ import annotations

import copy
import json
from collections.abc import Callable
from typing import Any

from ..errors import SessionError
from .errors import ToolCallUnavailableError
from .matching import Matcher, ReplayConfig
from .system import ReconstructedSystem, ToolSpec


def description_of(tool: ToolSpec) -> str:
    """What the real model was told, where the traces show it."""
    return (tool.declared or {}).get("description") or tool.description


def parameters_of(tool: ToolSpec) -> dict[str, Any]:
    schema = (tool.declared or {}).get("parameters") or tool.parameters
    return {"type": "object", "properties": {}, **copy.deepcopy(schema)}


def as_text(response: Any) -> str:
    """For frameworks that would show a model the repr of anything but a string."""
    return response if isinstance(response, str) else json.dumps(response, ensure_ascii=False)


class Toolbox:
    """Frameworks swallow a tool's exception, so the first of a run is kept for `check`."""

    def __init__(self, system: ReconstructedSystem, config: ReplayConfig | None) -> None:
        self._matcher = Matcher(system.to_json(), config)
        self._failure: Exception | None = None

    def start_run(self) -> None:
        self._failure = None
        self._matcher.start_run()

    def check(self) -> None:
        if self._failure:
            raise self._failure

    def answer(self, tool_name: str, arguments: dict[str, Any]) -> Any:
        try:
            result = self._matcher.match(tool_name, arguments)
        except (ToolCallUnavailableError, SessionError) as failure:
            self._failure = self._failure or failure
            raise
        if result.source == "unavailable":
            return result.payload
        if result.error is not None and result.response is None:
            return {"error": result.error}
        return result.response

    def function(
        self, tool_name: str, present: Callable[[Any], Any] = lambda response: response
    ) -> Callable[..., Any]:
        def call(**arguments: Any) -> Any:
            return present(self.answer(tool_name, arguments))

        return call
