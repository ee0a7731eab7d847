"""Usage: terminal.py TYPED COMMAND...  Run it on a terminal, and type once it prints something."""

import os
import pty
import sys

typed, *command = sys.argv[1:]
child, terminal = pty.fork()
if child == 0:
    os.execvp(command[0], command)
try:
    while text := os.read(terminal, 4096):
        sys.stdout.buffer.write(text)
        os.write(terminal, typed.encode())
        typed = ""
except OSError:  # how Linux says that the other end has closed
    pass
sys.exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
