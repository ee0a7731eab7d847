"""Usage: faults.py TARGET CHECK COMMAND...

Run the command once for each system call by which it changes a file, in a fresh copy of the
current folder, with strace killing it at that call; and again with that call failing. Afterwards
TARGET must be as it was, or else pass the shell command CHECK, as it must if the command succeeded.
LAST_STEPS=N in the environment leaves out all but the last N calls.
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
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=60,
    )


def steps():
    """Each call that changes something in the folder, with its number among those of its name."""
    counts = Counter()
    for line in log.read_text().splitlines():
        if not (call := re.match(r"(\w+)\((.*)", line)):
            continue
        name, arguments = call.groups()
        counts[name] += 1
        if name in ("write", "fsync"):
            is_elsewhere = str(scene) not in arguments.split(",")[0]
        else:
            is_elsewhere = '"/' in arguments and str(scene) + "/" not in arguments
        if not is_elsewhere and (not name.startswith("open") or "O_CREAT" in arguments):
            yield name, counts[name], line


def is_new():
    checked = subprocess.run(check, shell=True, cwd=scene, capture_output=True)
    return checked.returncode == 0


def fault_of(done, name):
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
    if done.returncode and not re.search(
        "No space left|Input/output error", done.stderr + done.stdout
    ):
        return "it does not name the cause"
    if (
        list(scene.rglob(".sf-*"))
        and name not in ("unlink", "unlinkat", "rmdir")
        and not done.stderr
    ):
        return "it left a hidden file in silence"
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
        if wrong := fault_of(done, name):
            sys.exit(f"with {effect} at {line}\n{wrong}\n{done.stderr}")
if faults < 6:
    sys.exit(f"only {faults} faults were injected")
print(f"{faults} faults")
