"""Lines of `[session, frame]` on the worker's socket."""

import asyncio
from collections.abc import Callable
from typing import cast

from penstock_host.encoding import decode
from penstock_host.wire.session import Handler, Session

READ_BYTES = 256 * 1024


class Channel(asyncio.BufferedProtocol):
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
        self._flush_is_due = False
        # A plain protocol would map and unmap a buffer of this size for every read.
        self._buffer = memoryview(bytearray(READ_BYTES))

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def connection_lost(self, error: Exception | None) -> None:
        self._on_lost()

    def get_buffer(self, size_hint: int) -> memoryview:
        return self._buffer

    def buffer_updated(self, size: int) -> None:
        data = bytes(self._buffer[:size])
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
        # Queued behind the calls just started, so those that never wait are answered in this pass.
        self._flush_soon()

    def _write(self, line: bytes) -> None:
        self._outgoing.append(line)
        self._flush_soon()

    def _flush_soon(self) -> None:
        """All that one pass of the loop produces leaves in one system call."""
        if not self._flush_is_due:
            self._flush_is_due = True
            self._loop.call_soon(self._flush)

    def _flush(self) -> None:
        self._flush_is_due = False
        if self._outgoing:
            lines, self._outgoing = self._outgoing, []
            self._transport.write(b"\n".join(lines) + b"\n")
