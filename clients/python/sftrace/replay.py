"""Replaying a bundle against a block of Python."""

from __future__ import annotations

import os
import warnings
import weakref
from collections.abc import Iterable
from typing import Any, NamedTuple

from . import _failures, _scope
from ._calls import Call, ReplayPolicy, model_event, tool_event
from ._link import Link
from ._programs import Coprocess
from ._values import Serializer
from .errors import (
    RecordedDependencyError,
    ReplayError,
    ReplayExhaustedError,
    ReplayMismatchError,
    ReplayPolicyError,
    SessionError,
)

__all__ = [
    "MatchedCall",
    "RecordedDependencyError",
    "ReplayDecision",
    "ReplayError",
    "ReplayExhaustedError",
    "ReplayMismatchError",
    "ReplayPolicyError",
    "ReplaySession",
    "ReplaySummary",
]


class MatchedCall(NamedTuple):
    index: int  # type: ignore[assignment]
    kind: str
    label: str
    action: str
    input: Any


class ReplayDecision(NamedTuple):
    execute: bool
    value: Any


class ReplaySummary(NamedTuple):
    mode: str
    matched: tuple[MatchedCall, ...]
    remaining: tuple[str, ...]


def _repeated(option: str, values: Iterable[str] | None) -> list[str]:
    return [
        f"{option}={value}" for value in ([values] if isinstance(values, str) else values or ())
    ]


class ReplaySession:
    """Within its `with` block, traced calls are answered from the bundle."""

    def __init__(self, mode: str, arguments: list[str], serializer: Serializer | None) -> None:
        self.mode = mode
        # It may have to ask on the terminal, and stays until we go, to answer for the calls made.
        replayer = Coprocess("sf-replay", "--serve", *arguments, needs_terminal=True)
        weakref.finalize(self, replayer.finish, b"\n")
        try:
            self._greeting = replayer.receive()
        except SessionError as error:
            for mark, cls in (
                ("[missing_file]", FileNotFoundError),
                ("--help)", ValueError),
                ("[not_recorded]", ReplayPolicyError),
            ):
                if mark in str(error):
                    raise cls(str(error)) from None
            raise
        self._link = Link(self._greeting["socket"], serializer, is_replay=True)
        self._scope: _scope.Scope | None = None
        self._was_entered = False
        self._was_judged = False

    @classmethod
    def from_trace(
        cls,
        path: str | os.PathLike[str],
        *,
        mode: ReplayPolicy | str = ReplayPolicy.FROZEN,
        live_llms: Iterable[str] | None = None,
        allow_live_tools: Iterable[str] | None = None,
        serializer: Serializer | None = None,
        system: str | os.PathLike[str] | None = None,
    ) -> ReplaySession:
        name = mode.value if isinstance(mode, ReplayPolicy) else mode
        if name == "hybrid" and not live_llms:
            raise ValueError("the hybrid mode needs live_llms")
        arguments = [os.path.abspath(path), "--mode", "frozen" if name == "hybrid" else name]
        arguments += _repeated("--live-llm", live_llms)
        arguments += _repeated("--allow-live-tool", allow_live_tools)
        if system is not None:
            arguments += ["--system", os.path.abspath(system)]
        return cls(name, arguments, serializer)

    def __enter__(self) -> ReplaySession:
        if self._was_entered:
            raise ReplayError("ReplaySession cannot be re-entered")
        self._was_entered = True
        self._scope = _scope.open_session(self._link, self._greeting["input"])
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        _scope.close_session(self._active())
        self._scope = None
        if error is None and not self._was_judged and (swallowed := self.divergence):
            warnings.warn(f"the replay diverged: {swallowed}", RuntimeWarning, stacklevel=2)

    def _active(self) -> _scope.Scope:
        if self._scope is None:
            raise ReplayError(
                "ReplaySession is not active; enter it with 'with ...' before running the agent"
            )
        return self._scope

    def status(self, **request: Any) -> dict[str, Any]:
        """The session's answer to a status request; docs/protocol.md lists its fields."""
        return self._link.ask({"request": "status", **request})

    @property
    def matched(self) -> list[MatchedCall]:
        calls = self.status(calls=True)["calls"]
        return [MatchedCall(index, **call) for index, call in enumerate(calls)]

    @property
    def executed_calls(self) -> tuple[MatchedCall, ...]:
        return tuple(self.matched)

    @property
    def pending(self) -> int:
        return len(self.status()["pending"])

    @property
    def divergence(self) -> ReplayError | None:
        self._was_judged = True
        why = self.status()["divergence"]
        return _failures.divergence(why) if why else None

    @property
    def summary(self) -> ReplaySummary:
        remaining = tuple(call["label"] for call in self.status()["pending"])
        return ReplaySummary(self.mode, self.executed_calls, remaining)

    def verify_complete(self) -> None:
        """Raise if a call diverged, even one whose error the agent caught, or if any is left."""
        self._was_judged = True
        status = self.status()
        if why := status["divergence"] or status["leftovers"]:
            raise _failures.divergence(why)

    def _decide(self, event: dict[str, Any], payload: Any) -> ReplayDecision:
        call = Call(self._active(), event, payload, None)
        return ReplayDecision(call.must_execute, None if call.must_execute else call.recorded())

    def before_tool(self, *, name: str, input: Any) -> ReplayDecision:
        return self._decide(tool_event(name, ReplayPolicy.FROZEN), input)

    def before_llm(self, *, provider: str | None, model: str, input: Any) -> ReplayDecision:
        return self._decide(model_event(model, provider, ReplayPolicy.FROZEN), input)
