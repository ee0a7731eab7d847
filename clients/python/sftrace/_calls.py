"""The hooks: each asks the session whether its call is to be made, and reports how it went."""

from __future__ import annotations

import contextlib
import enum
import functools
import inspect
import os
from collections.abc import Awaitable, Callable, Iterator
from typing import Any, ParamSpec, TypeVar, cast, overload

from . import _failures, _scope
from ._link import Link
from ._values import Serializer, to_json_value

P = ParamSpec("P")
R = TypeVar("R")

CANCELLATION_PATIENCE = 120  # seconds


class ReplayPolicy(str, enum.Enum):
    FROZEN = "frozen"
    LIVE = "live"
    MANUAL = "manual"
    FORBIDDEN = "forbidden"
    DERIVED = "derived"


def tool_event(name: str, policy: ReplayPolicy | str) -> dict[str, Any]:
    return {"type": "tool_call", "name": name, "replay_policy": ReplayPolicy(policy).value}


def model_event(model: str, provider: str | None, policy: ReplayPolicy | str) -> dict[str, Any]:
    fields = {"provider": provider, "model": model, "replay_policy": ReplayPolicy(policy).value}
    return {"type": "llm_request", **fields}


class Call:
    """An announced call. As a context, it is the parent of what happens within."""

    def __init__(
        self,
        scope: _scope.Scope,
        event: dict[str, Any],
        arguments: Any,
        serializer: Serializer | None,
    ) -> None:
        self._link: Link = scope.link
        self._outer = scope
        self._is_tool = event["type"] == "tool_call"
        self._name: str = event["name" if self._is_tool else "model"]
        self._serializer = serializer or scope.link.serializer
        payload = to_json_value(arguments, serializer=self._serializer)
        self._answer = scope.link.ask({**event, "parent_id": scope.parent, "input": payload})
        self.id: str = self._answer["id"]
        self.must_execute: bool = self._answer["action"] == "execute"

    def recorded(self) -> Any:
        """Return the recorded output, or raise what takes its place."""
        if self._answer["action"] == "return":
            return self._answer["output"]
        if self._answer["action"] == "raise":
            kind = "tool" if self._is_tool else "llm"
            raise _failures.recorded_failure(kind, self._name, self._answer)
        raise _failures.divergence(self._answer)

    def _result(self, output: Any) -> dict[str, Any]:
        kind, label = ("tool_result", "name") if self._is_tool else ("llm_response", "model")
        return {"type": kind, "parent_id": self.id, label: self._name, "output": output}

    def succeed(self, value: Any, **fields: Any) -> None:
        output = to_json_value(value, serializer=self._serializer)
        self._link.send({**self._result(output), **fields})

    def fail(self, error: BaseException) -> None:
        parent = self.id
        if self._is_tool:
            result = self._result(_failures.describe(error))
            parent = self._link.ask({**result, "status": "error", "ack": True})["id"]
        self._link.ask({**_failures.error_event(error, parent), "ack": True})

    def __enter__(self) -> None:
        self._scope = _scope.Scope(self._link, self.id, self._outer)
        self._scope.enter()

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._scope.leave()
        if error is not None:
            self.fail(error)

    def make(self, function: Callable[[], Any]) -> Any:
        if not self.must_execute:
            return self.recorded()
        with self:
            value = function()
            self.succeed(value)
        return value

    async def make_async(self, function: Callable[[], Awaitable[Any]]) -> Any:
        if not self.must_execute:
            import asyncio  # loaded already, since this is running

            # Other tasks get their turn, as they did while the real call ran. A call that was
            # cancelled, as by wait_for, waits to be cancelled again.
            was_cancelled = self._answer.get("error_type") == "CancelledError"
            await asyncio.sleep(CANCELLATION_PATIENCE if was_cancelled else 0)
            return self.recorded()
        with self:
            value = await function()
            self.succeed(value)
        return value


def _argument_namer(function: Callable[..., Any]) -> Callable[[Any, Any], dict[str, Any]]:
    """Names each argument and fills in defaults, as Stepfork does."""
    try:
        signature = inspect.signature(function)
    except ValueError:  # some built-in functions have none
        return lambda args, kwargs: {"args": args, "kwargs": kwargs}
    names = list(signature.parameters)
    is_plain = all(
        each.kind is each.POSITIONAL_OR_KEYWORD and each.name not in ("self", "cls")
        for each in signature.parameters.values()
    )

    def name_arguments(args: Any, kwargs: Any) -> dict[str, Any]:
        if is_plain and not kwargs and len(args) == len(names):
            return dict(zip(names, args, strict=True))
        try:
            bound = signature.bind(*args, **kwargs)
        except TypeError:
            return {"args": args, "kwargs": kwargs}
        bound.apply_defaults()
        return {
            name: value for name, value in bound.arguments.items() if name not in ("self", "cls")
        }

    return name_arguments


def wrap_tool(
    function: Callable[..., Any],
    event: dict[str, Any],
    serializer: Serializer | None,
    hidden: frozenset[str] = frozenset(),
) -> Callable[..., Any]:
    """`hidden` names the parameters that a framework fills in, which are no part of the call."""
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise TypeError(f"cannot trace tool '{event['name']}': a generator has no one result")
    name_arguments = _argument_namer(function)
    # Behind the proxy, a reply that asks for a tool is served only if the tool has a hook.
    if os.environ.get("SF_PROXY") and (host := _scope.host()) is not None:
        host.link.ask({"request": "hook", "name": event["name"]})

    def announce(scope: _scope.Scope, args: Any, kwargs: Any) -> Call:
        arguments = name_arguments(args, kwargs)
        for name in hidden:
            arguments.pop(name, None)
        return Call(scope, event, arguments, serializer)

    @functools.wraps(function)
    def traced(*args: Any, **kwargs: Any) -> Any:
        if (scope := _scope.current()) is None:
            return function(*args, **kwargs)
        return announce(scope, args, kwargs).make(lambda: function(*args, **kwargs))

    @functools.wraps(function)
    async def traced_async(*args: Any, **kwargs: Any) -> Any:
        if (scope := _scope.current()) is None:
            return await function(*args, **kwargs)
        return await announce(scope, args, kwargs).make_async(lambda: function(*args, **kwargs))

    is_async = any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))
    return traced_async if is_async else traced


@overload
def trace_tool(
    func: Callable[P, R],
    *,
    name: str | None = None,
    replay_policy: ReplayPolicy | str = ...,
    serializer: Serializer | None = None,
) -> Callable[P, R]: ...


@overload
def trace_tool(
    func: None = None,
    *,
    name: str | None = None,
    replay_policy: ReplayPolicy | str = ...,
    serializer: Serializer | None = None,
) -> Callable[[Callable[P, R]], Callable[P, R]]: ...


def trace_tool(
    func: Callable[..., Any] | None = None,
    *,
    name: str | None = None,
    replay_policy: ReplayPolicy | str = ReplayPolicy.FROZEN,
    serializer: Serializer | None = None,
) -> Any:
    """Mark a function, plain or async, as a tool. Outside a session it runs as it always did."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        label = name or getattr(function, "__name__", type(function).__name__)
        return wrap_tool(function, tool_event(str(label), replay_policy), serializer)

    if func is not None and not callable(func):
        raise TypeError("trace_tool takes a function; give the tool's name as name=...")
    return decorate if func is None else decorate(func)


def llm_request(
    *,
    model: str,
    input: Any,
    call: Callable[[], R],
    provider: str | None = None,
    replay_policy: ReplayPolicy | str = ReplayPolicy.FROZEN,
    serializer: Serializer | None = None,
) -> R:
    """Make a model call through `call`. `input` must hold all that decides the reply."""
    if (scope := _scope.current()) is None:
        return call()
    event = model_event(model, provider, replay_policy)
    return cast(R, Call(scope, event, input, serializer).make(call))


async def allm_request(
    *,
    model: str,
    input: Any,
    call: Callable[[], Awaitable[R]],
    provider: str | None = None,
    replay_policy: ReplayPolicy | str = ReplayPolicy.FROZEN,
    serializer: Serializer | None = None,
) -> R:
    """The same as `llm_request`, for a `call` that is awaited."""
    if (scope := _scope.current()) is None:
        return await call()
    event = model_event(model, provider, replay_policy)
    return cast(R, await Call(scope, event, input, serializer).make_async(call))


@contextlib.contextmanager
def role(name: str) -> Iterator[None]:
    """Give the calls within to a role. Roles may nest."""
    if (outer := _scope.current()) is None:
        yield
        return
    event = {"type": "state_change", "parent_id": outer.parent, "key": "role", "after": name}
    scope = _scope.Scope(outer.link, outer.link.ask({**event, "ack": True})["id"], outer)
    scope.enter()
    try:
        yield
    finally:
        scope.leave()
