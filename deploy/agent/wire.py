"""How a workstation and a board talk: a line of JSON, followed by as many raw bytes as it announces."""

import json
from collections.abc import Iterable, Iterator
from typing import IO, Any

from deploy.agent.store import chunks

GREETING = b"ripeline agent\n"


class Wire:
    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming, self._outgoing = incoming, outgoing

    def send(self, message: dict[str, Any], content: Iterable[bytes] = ()) -> None:
        self._outgoing.write(json.dumps(message).encode() + b"\n")
        self._outgoing.writelines(content)
        self._outgoing.flush()

    def receive(self) -> dict[str, Any]:
        line = self._incoming.readline()
        if not line.endswith(b"\n"):
            raise EOFError
        return json.loads(line)

    def content(self, size: int) -> Iterator[bytes]:
        return chunks(self._incoming, size)
