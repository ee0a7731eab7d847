"""Dataclasses to and from the programs' JSON objects, losing no member on the way."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

R = TypeVar("R", bound="Record")


@dataclass
class Record:
    """`extra` holds the members that the class has no field for."""

    extra: dict[str, Any] = field(default_factory=dict, repr=False, kw_only=True)


def from_json(kind: type[R], members: dict[str, Any], **converted: Any) -> R:
    names = {each.name for each in fields(kind)} - {"extra"}
    known = {name: value for name, value in members.items() if name in names}
    extra = {name: value for name, value in members.items() if name not in names}
    return kind(**{**known, **converted}, extra=extra)


def to_json(value: Any) -> Any:
    if isinstance(value, Record):
        members = dict(vars(value))
        return {**members.pop("extra"), **to_json(members)}
    if isinstance(value, dict):
        return {name: to_json(item) for name, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [to_json(item) for item in value]
    return value
