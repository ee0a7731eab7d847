"""Python values as JSON values, refusing what JSON would change in silence."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, TypeAlias

from .errors import TraceSerializationError

JsonValue: TypeAlias = "None | bool | int | float | str | list[JsonValue] | dict[str, JsonValue]"
Serializer: TypeAlias = Callable[[Any], Any]

DEPTH_LIMIT = 255
HOOK_ADVICE = (
    "pass JSON-compatible values or provide a serializer hook via "
    "record(..., serializer=...) or trace_tool(..., serializer=...)"
)


class _Refusal(Exception):
    """Gathers its path on the way out, so that good values never pay for one."""

    def __init__(self, before: str, after: str = "") -> None:
        self.before, self.path, self.after = before, "", after


def _checked_text(text: str) -> str:
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            raise _Refusal("a lone surrogate at ", " cannot be recorded as JSON") from None
    return text


def _convert_members(value: dict[Any, Any], serializer: Serializer | None, depth: int) -> Any:
    members = {}
    for key, item in value.items():
        if not isinstance(key, str):
            raise _Refusal("object key at ", f" must be a string, got {type(key).__name__}")
        name = _checked_text(key)
        try:
            members[name] = _convert(item, serializer, depth)
        except _Refusal as refusal:
            refusal.path = f".{name}{refusal.path}"
            raise
    return members


def _convert_items(value: Any, serializer: Serializer | None, depth: int) -> Any:
    items: list[Any] = []
    try:
        for item in value:
            items.append(_convert(item, serializer, depth))
    except _Refusal as refusal:
        refusal.path = f"[{len(items)}]{refusal.path}"
        raise
    return items


def _convert(value: Any, serializer: Serializer | None, depth: int) -> Any:
    if isinstance(value, str):
        return _checked_text(value)
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, float):
        if not math.isfinite(value):
            raise _Refusal("non-finite float at ", " cannot be recorded as JSON")
        return value
    if depth >= DEPTH_LIMIT:
        raise _Refusal(f"a cycle, or nesting past the limit of {DEPTH_LIMIT}, at ")
    if isinstance(value, dict):
        return _convert_members(value, serializer, depth + 1)
    if isinstance(value, (list, tuple)):
        return _convert_items(value, serializer, depth + 1)
    if serializer is None or (replacement := serializer(value)) is value:
        raise _Refusal(f"cannot serialize {type(value).__name__} at ", f"; {HOOK_ADVICE}")
    return _convert(replacement, serializer, depth + 1)


def to_json_value(value: Any, *, serializer: Serializer | None = None) -> Any:
    """A copy made of JSON's types. `serializer` is asked about each value of any other type."""
    try:
        return _convert(value, serializer, 0)
    except _Refusal as refusal:
        message = f"{refusal.before}${refusal.path[:200]}{refusal.after}"
        raise TraceSerializationError(message) from None
