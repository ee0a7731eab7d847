"""The client's end of the session protocol: one connection for each thread and process."""

from __future__ import annotations

import json
import os
import socket
import threading
from typing import Any

from ._programs import encode
from ._values import Serializer
from .errors import SessionError


class _Connection:
    def __init__(self, path: str) -> None:
        self.owner = os.getpid()
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(None)
        self.reader = self.socket.makefile("rb")
        self.socket.connect(path)

    def __del__(self) -> None:
        self.reader.close()
        self.socket.close()


class Link:
    def __init__(
        self, path: str, serializer: Serializer | None = None, *, is_replay: bool = False
    ) -> None:
        self.is_replay = is_replay
        self.path = path
        self.serializer = serializer
        self.output: Any = None  # what a record() block that joined this session has set
        self._local = threading.local()

    def send(self, event: dict[str, Any]) -> None:
        self._exchange(event, is_answered=False)

    def ask(self, event: dict[str, Any]) -> dict[str, Any]:
        """Send a call, a request or an event with "ack", and return its answer."""
        answer: dict[str, Any] = json.loads(self._exchange(event, is_answered=True))
        if answer["action"] == "error":
            raise SessionError(f"the sf session failed: {answer['message']}")
        return answer

    def _exchange(self, event: dict[str, Any], *, is_answered: bool) -> str:
        data = (encode(event) + "\n").encode()
        # Taken while in use: if an interrupt falls between a question and its answer, the
        # connection is dropped, and no later question can be given that answer.
        connection: _Connection | None = vars(self._local).pop("connection", None)
        try:
            if connection is None or connection.owner != os.getpid():
                connection = _Connection(self.path)
            connection.socket.sendall(data)
            line = connection.reader.readline() if is_answered else b"\n"
        except OSError as error:
            raise SessionError(f"the sf session has ended: {error}") from None
        if not line.endswith(b"\n"):
            raise SessionError("the sf session has ended")
        self._local.connection = connection
        return line.decode()
