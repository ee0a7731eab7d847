"""Which session a call belongs to and which event is its parent, across threads and processes."""

from __future__ import annotations

import contextvars
import functools
import os
import subprocess
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from ._link import Link
from .errors import SessionError

_VARIABLES = ("SF_SOCKET", "SF_PARENT", "SF_INPUT", "SF_MODE")


class Scope:
    """A session, a call or a role. What starts in it and outlives it belongs to the outer one."""

    __slots__ = ("_token", "is_open", "link", "outer", "parent")

    def __init__(self, link: Link, parent: str | None, outer: Scope | None = None) -> None:
        self.link, self.parent, self.outer, self.is_open = link, parent, outer, True

    def enter(self) -> None:
        self._token = _current.set(self)

    def leave(self) -> None:
        self.is_open = False
        try:
            _current.reset(self._token)
        except ValueError:  # left in another context, as fixtures and generators may be
            _current.set(self.outer)


_current: contextvars.ContextVar[Scope | None] = contextvars.ContextVar("sftrace", default=None)
_sessions: list[Scope] = []  # those opened by this process
_host_variables: dict[str, str | None] = {}  # as they were before the first of those
_lock = threading.Lock()


@functools.cache
def _host_scope(path: str, parent: str | None) -> Scope:
    _follow_children()
    return Scope(Link(path), parent)


def host() -> Scope | None:
    """The session of the sf-record or sf-replay, or the other process, that started this one."""
    variables = _host_variables if _sessions else os.environ
    path = variables.get("SF_SOCKET")
    return _host_scope(path, variables.get("SF_PARENT") or None) if path else None


def inherited() -> Scope | None:
    scope = _current.get() or vars(threading.current_thread()).get("_sftrace_scope")
    while scope is not None and not scope.is_open:
        scope = scope.outer
    return scope


def current() -> Scope | None:
    scope = inherited()
    if scope is not None or not _sessions:
        return scope or host()
    if len(_sessions) > 1:
        raise SessionError("several sessions are open, and this thread was started in none of them")
    return _sessions[0]


def _export(variables: dict[str, str | None]) -> None:
    for name in _VARIABLES:
        value = variables.get(name)
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


def open_session(link: Link, input_path: str) -> Scope:
    scope = Scope(link, None)
    _follow_children()
    with _lock:
        if not _sessions:
            _host_variables.update({name: os.environ.get(name) for name in _VARIABLES})
        _sessions.append(scope)
        _export({"SF_SOCKET": link.path, "SF_INPUT": input_path})
    scope.enter()
    return scope


def close_session(scope: Scope) -> None:
    scope.leave()
    with _lock:
        _sessions.remove(scope)
        _export({"SF_SOCKET": _sessions[-1].link.path} if _sessions else _host_variables)


def _run_in(scope: Scope | None, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    # A pool's thread belongs to the task in hand, not to whatever happened to start the thread.
    vars(threading.current_thread())["_sftrace_scope"] = scope
    return function(*args, **kwargs)


@functools.cache
def _follow_children() -> None:
    """Python hands no context to threads or processes, so the three ways to start them are wrapped.

    Otherwise a call that a tool makes on a worker would be recorded beside the tool instead of
    within it, and a replay, which skips the tool, would wait for that call in vain.
    """
    start, submit, popen = (
        threading.Thread.start,
        ThreadPoolExecutor.submit,
        subprocess.Popen.__init__,
    )

    @functools.wraps(start)
    def start_in_scope(thread: threading.Thread) -> None:
        vars(thread)["_sftrace_scope"] = inherited()
        start(thread)

    @functools.wraps(submit)  # type: ignore[arg-type]  # wraps cannot take a generic method
    def submit_in_scope(pool: Any, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        return submit(pool, _run_in, inherited(), function, *args, **kwargs)

    @functools.wraps(popen)
    def popen_in_scope(process: Any, *args: Any, **kwargs: Any) -> None:
        scope = inherited() or (None if _sessions else host())
        variables = os.environ if kwargs.get("env") is None else kwargs["env"]
        if scope is not None and len(args) <= 10:
            place = {"SF_SOCKET": scope.link.path, "SF_PARENT": scope.parent or ""}
            kwargs["env"] = {**variables, **place}
        popen(process, *args, **kwargs)

    for owner, name, wrapper in (
        (threading.Thread, "start", start_in_scope),
        (ThreadPoolExecutor, "submit", submit_in_scope),
        (subprocess.Popen, "__init__", popen_in_scope),
    ):
        setattr(owner, name, wrapper)
