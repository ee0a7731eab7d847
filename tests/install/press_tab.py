"""Usage: press_tab.py SHELL PREFIX TEXT  Type TEXT and a tab at that shell, and print the line."""

import os
import pty
import signal
import sys
from pathlib import Path

shell, prefix, text = sys.argv[1:]
start, setup = {
    "bash": (["bash", "--norc"], 'for f in "$P"/share/bash-completion/*/*; do . "$f"; done'),
    "zsh": (
        ["zsh", "-f"],
        'bindkey -e; fpath=("$P"/share/zsh/site-functions $fpath); autoload compinit; compinit -uD',
    ),
}[shell]
os.environ.update(P=prefix, PATH=f"{prefix}/bin:/usr/bin:/bin", TERM="xterm", PS1="ready> ")
os.environ.update(HISTFILE="/dev/null")


def wait_for_prompt():
    seen = b""
    while b"ready> " not in seen:
        seen += os.read(terminal, 4096)


child, terminal = pty.fork()
if child == 0:
    os.execvp(start[0], start)
signal.alarm(30)
wait_for_prompt()
os.write(terminal, f"{setup}\n".encode())
wait_for_prompt()
# Ctrl-A and Ctrl-E go to the line's ends, to make an echo of it.
os.write(terminal, f"{text}\t\x01echo \x05 >line; exit\n".encode())
try:
    while os.read(terminal, 4096):
        pass
except OSError:  # how Linux says that the other end has closed
    pass
os.waitpid(child, 0)
print(Path("line").read_text(), end="")
Path("line").unlink()
