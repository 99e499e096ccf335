"""Lines of `[session, frame]` on the worker's socket."""

import asyncio
from collections.abc import Callable
from typing import cast

from penstock_host.encoding import decode
from penstock_host.wire.session import Handler, Session


class Channel(asyncio.Protocol):
    def __init__(
        self,
        loop: asyncio.AbstractEventLoop,
        open_handler: Callable[[Session], Handler],
        on_lost: Callable[[], None],
    ) -> None:
        self._loop = loop
        self._open_handler = open_handler
        self._on_lost = on_lost
        self._sessions: dict[int, Session] = {}
        self._partial_line: list[bytes] = []
        self._outgoing: list[bytes] = []

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def connection_lost(self, error: Exception | None) -> None:
        self._on_lost()

    def data_received(self, data: bytes) -> None:
        self._partial_line.append(data)
        if b"\n" not in data:
            return
        *lines, rest = b"".join(self._partial_line).split(b"\n")
        self._partial_line = [rest]
        for line in lines:
            number, frame = decode(line)
            session = self._sessions.get(number)
            if session is None:
                session = Session(self._loop, number, self._write, self._open_handler)
                self._sessions[number] = session
            session.receive(frame)
            if session.closed:
                del self._sessions[number]

    def _write(self, line: bytes) -> None:
        """All that one pass of the loop produces leaves in one system call."""
        if not self._outgoing:
            self._loop.call_soon(self._flush)
        self._outgoing.append(line)

    def _flush(self) -> None:
        lines, self._outgoing = self._outgoing, []
        self._transport.write(b"\n".join(lines) + b"\n")
