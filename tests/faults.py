"""Usage: faults.py TARGET CHECK COMMAND...

Run the command once for each system call by which it changes a file, in a fresh copy of the
current folder, with strace killing it at that call; and again with that call failing. Afterwards
TARGET must be as it was, or else pass the shell command CHECK, as it must if the command succeeded.
In the environment, INPUT names a file for stdin, and LAST_STEPS=N keeps only the last N calls.
"""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

# Architectures differ in which of these they have.
CHANGES = "/^(mkdir|open|link|rename|unlink)(at|at2)?$,/^(write|fsync|rmdir)$"

target, check, *command = sys.argv[1:]
given = Path(os.environ.get("INPUT", os.devnull)).read_text()
home = Path.cwd()
# In memory, where there is a folder for it, since each run syncs several files.
stage = tempfile.TemporaryDirectory(dir="/dev/shm" if os.access("/dev/shm", os.W_OK) else None)
scene, log = Path(stage.name, "scene").resolve(), Path(stage.name, "strace.log")
# LeakSanitizer cannot work in a process that is traced.
environment = {**os.environ, "ASAN_OPTIONS": "detect_leaks=0"}


def content(path):
    if path.is_dir():
        return {entry.name: content(entry) for entry in path.iterdir()}
    return path.read_bytes() if path.exists() else None


def run(*options):
    shutil.rmtree(scene, ignore_errors=True)
    shutil.copytree(home, scene)
    return subprocess.run(
        ["strace", "-qq", "-y", "-o", log, "-e", f"trace={CHANGES}", *options, *command],
        cwd=scene,
        env=environment,
        input=given,
        capture_output=True,
        text=True,
        timeout=60,
    )


def steps():
    """Each call that changes something in the folder, with its number among those of its name."""
    counts = Counter()
    # A program that hears from children makes a varying number of writes, so none can be aimed at.
    has_children = "SIGCHLD" in log.read_text()
    for line in log.read_text().splitlines():
        if not (call := re.match(r"(\w+)\((.*)", line)):
            continue
        name, arguments = call.groups()
        counts[name] += 1
        if name == "write" and has_children:
            continue
        if name in ("write", "fsync"):
            is_elsewhere = str(scene) not in arguments.split(",")[0]
        else:
            is_elsewhere = '"/' in arguments and str(scene) + "/" not in arguments
        if not is_elsewhere and (not name.startswith("open") or "O_CREAT" in arguments):
            yield name, counts[name], line


def is_new():
    checked = subprocess.run(check, shell=True, cwd=scene, capture_output=True)
    return checked.returncode == 0


def fault_of(done):
    """What is wrong after a run, or None."""
    was_killed = done.returncode == -signal.SIGKILL
    if "INJECTED" not in log.read_text() and not was_killed:
        return "the fault was not injected"
    if done.returncode == 0 and not is_new():
        return "it succeeded, but the target is not the new one"
    if done.returncode and content(scene / target) != content(home / target) and not is_new():
        return "the target is neither the old one nor the new"
    if was_killed:
        return None
    if done.returncode not in (0, 1, 2):
        return f"the status is {done.returncode}"
    said = done.stderr + done.stdout
    if done.returncode and not re.search("No space left|Input/output error", said):
        return "it does not name the cause"
    if any(path.name not in said for path in scene.rglob(".sf-*")):
        return "it left a hidden file, and did not say so"
    return None


clean = run()
if clean.returncode or not is_new() or content(scene / target) == content(home / target):
    sys.exit(f"without a fault, it does not write the new target\n{clean.stderr}")

faults = 0
for name, number, line in list(steps())[-int(os.environ.get("LAST_STEPS", "0")) :]:
    error = "ENOSPC" if re.match("mkdir|open|write|link", name) else "EIO"
    for effect in ("signal=KILL", f"error={error}"):
        done = run("-e", f"inject={name}:{effect}:when={number}")
        faults += 1
        if wrong := fault_of(done):
            sys.exit(f"with {effect} at {line}\n{wrong}\n{done.stderr}")
if faults < 6:
    sys.exit(f"only {faults} faults were injected")
print(f"{faults} faults")
