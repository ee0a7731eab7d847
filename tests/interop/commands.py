"""Running sf and the peers' own commands."""

import json
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
APPS = Path(__file__).resolve().parent / "apps"


def run(*command, status=0, stdin=""):
    done = subprocess.run(
        list(map(str, command)),
        input=stdin,
        capture_output=True,
        text=True,
        check=False,
        timeout=200,
    )
    assert status is None or done.returncode == status, done.stdout + done.stderr
    return done


def module(name, *arguments, status=0):
    return run(sys.executable, "-m", name, *arguments, status=status)


def records(*command, status=0, stdin=""):
    return [
        json.loads(line)
        for line in run(*command, status=status, stdin=stdin).stdout.split("\n")[:-1]
    ]
