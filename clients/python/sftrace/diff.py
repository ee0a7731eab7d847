"""sf-diff's report, as objects."""

from __future__ import annotations

import json
import os
from types import SimpleNamespace

from . import _programs
from .errors import SessionError


def diff_traces(
    baseline: str | os.PathLike[str], candidate: str | os.PathLike[str]
) -> SimpleNamespace:
    """The report's fields are attributes: `.equivalent`, `.steps[0].changes[0].path` and so on."""
    done = _programs.run("sf-diff", "--", os.fspath(baseline), os.fspath(candidate))
    if done.returncode not in (0, 1):
        raise SessionError(_programs.complaint(done.stderr))
    report = SimpleNamespace(**json.loads(done.stdout))
    report.baseline = SimpleNamespace(**report.baseline)
    report.candidate = SimpleNamespace(**report.candidate)
    report.steps = [SimpleNamespace(**step) for step in report.steps]
    for step in report.steps:
        step.changes = [SimpleNamespace(**change) for change in step.changes]
    return report
