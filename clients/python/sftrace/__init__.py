"""Record and replay an agent's tool and model calls. The work is done by the sf programs."""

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
