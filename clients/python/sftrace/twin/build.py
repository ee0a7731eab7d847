"""Systems from traces, through `sf reconstruct`."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any, TypeAlias

from .._programs import complaint, encode, run
from ..errors import SessionError
from .system import ReconstructedSystem, parse_system

Trace: TypeAlias = "str | os.PathLike[str] | dict[str, Any]"
Traces: TypeAlias = "Trace | Iterable[Trace]"


def _listed(traces: Traces) -> list[Trace]:
    return [traces] if isinstance(traces, (str, os.PathLike, dict)) else list(traces)


def build_reconstructed_system(
    traces: Traces,
    *,
    label: str | None = None,
    project_id: str | None = None,
    source_agent_name: str | None = None,
) -> ReconstructedSystem:
    """The system of the named agent, or else of the one with most runs.

    A trace is the path of a bundle, a stream or an export, or an export's parsed JSON.
    """
    listed = _listed(traces)
    paths = [os.path.abspath(trace) for trace in listed if not isinstance(trace, dict)]
    parsed = "".join(encode(trace) + "\n" for trace in listed if isinstance(trace, dict))
    given = {"--label": label, "--project-id": project_id, "--agent": source_agent_name}
    options = [f"{name}={value}" for name, value in given.items() if value is not None]
    command = ["sf", "reconstruct"] if listed else ["sf-reconstruct"]
    done = run(*command, *options, *paths, *(["-"] if parsed else []), stdin=parsed)
    if done.returncode != 0:
        raise SessionError(complaint(done.stderr))
    return parse_system(done.stdout.partition(b"\n")[0])


class Environment:
    """The traces of a project, which may be of several agents."""

    def __init__(self, traces: Traces, *, project_id: str | None = None) -> None:
        self.traces = _listed(traces)
        self.project_id = project_id

    def reconstruct(self, agent_name: str | None = None) -> ReconstructedSystem:
        return build_reconstructed_system(
            self.traces, project_id=self.project_id, source_agent_name=agent_name
        )
