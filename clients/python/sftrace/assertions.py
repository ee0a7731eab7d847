"""Assertions about the calls of a replay. Each fails if the replay diverged or left calls over."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ._values import to_json_value
from .replay import ReplaySession


def assert_trajectory(replay: ReplaySession, expectation: Any) -> None:
    """`expectation` has the rules of an --expect-trajectory file."""
    status = replay.status(trajectory=to_json_value(expectation))
    if "trajectory_error" in status:
        raise ValueError(status["trajectory_error"])
    if why := status["divergence"] or status["leftovers"]:
        raise AssertionError(f"stepfork replay divergence: {why['message']}")
    if status["trajectory_failure"]:
        raise AssertionError(status["trajectory_failure"])


def assert_tool_called(replay: ReplaySession, name: str) -> None:
    assert_trajectory(replay, {"called": [name]})


def assert_tool_not_called(replay: ReplaySession, name: str) -> None:
    assert_trajectory(replay, {"not_called": [name]})


def assert_tool_call_count(replay: ReplaySession, name: str, count: int) -> None:
    assert_trajectory(replay, {"counts": {name: count}})


def assert_tool_arguments(
    replay: ReplaySession, name: str, arguments: Any, *, occurrence: int | None = None
) -> None:
    rule = {"name": name, "value": arguments, "occurrence": occurrence}
    assert_trajectory(replay, {"arguments": [rule]})


def assert_tool_order(replay: ReplaySession, before: str, after: str) -> None:
    assert_trajectory(replay, {"order": [[before, after]]})


def assert_tool_sequence(
    replay: ReplaySession, sequence: Sequence[str], *, strict: bool = True
) -> None:
    assert_trajectory(replay, {"sequence": list(sequence), "strict_sequence": strict})


def assert_max_steps(replay: ReplaySession, maximum: int) -> None:
    assert_trajectory(replay, {"max_steps": maximum})
