"""Running the built programs from a test."""

import json
import os
import subprocess


def run(program, *args, stdin=b""):
    command = [os.path.join(os.environ["SF_BIN"], program), *map(str, args)]
    return subprocess.run(command, input=stdin, capture_output=True, check=False, timeout=120)


def output(program, *args, stdin=b""):
    done = run(program, *args, stdin=stdin)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def lines(data):
    return data.decode().split("\n")[:-1]


def records(data):
    return [json.loads(line) for line in lines(data)]


def jsonl(values):
    return "".join(json.dumps(value) + "\n" for value in values).encode()
