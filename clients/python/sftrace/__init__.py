"""Record and replay an agent's tool and model calls. The work is done by the sf programs."""

from typing import TYPE_CHECKING

from ._calls import ReplayPolicy, allm_request, llm_request, role, trace_tool
from ._values import JsonValue, Serializer
from ._version import VERSION as __version__
from .diff import diff_traces
from .errors import (
    RecordedDependencyError,
    ReplayError,
    ReplayExhaustedError,
    ReplayMismatchError,
    ReplayPolicyError,
    SessionError,
    TraceSerializationError,
)
from .recorder import RecordingSession, record, run_input
from .replay import ReplaySession

__all__ = [
    "JsonValue",
    "RecordedDependencyError",
    "RecordingSession",
    "ReplayError",
    "ReplayExhaustedError",
    "ReplayMismatchError",
    "ReplayPolicy",
    "ReplayPolicyError",
    "ReplaySession",
    "Serializer",
    "SessionError",
    "TraceSerializationError",
    "__version__",
    "allm_request",
    "diff_traces",
    "llm_request",
    "record",
    "role",
    "run_input",
    "trace_tool",
]

if TYPE_CHECKING:
    from .twin import *  # noqa: F403
else:

    def __getattr__(name):
        """The names of sftrace.twin, loaded on first use: an agent that records needs none."""
        if not name.startswith("_"):
            from importlib import import_module

            twin = import_module(".twin", __name__)
            if name == "twin":
                return twin
            if name in twin.__all__:
                return getattr(twin, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
