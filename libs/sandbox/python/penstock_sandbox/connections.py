"""Connects on the caller's behalf, and puts the new socket in the place of the caller's own.

The kernel never runs a sandbox's own connect(): another thread could change the address after
it was judged.
"""

import errno
import os
import select
import socket
from collections.abc import Callable
from typing import NotRequired, TypedDict

from penstock_sandbox import events
from penstock_sandbox.call import Call

LONGEST_ADDRESS = 28


class Route(TypedDict):
    address: str
    port: int
    ticket: NotRequired[str]  # Sent first, to the worker's own gateway.


def requested_address(call: Call) -> bytes:
    return call.read(1, min(max(call.integer(2), 0), LONGEST_ADDRESS))


def connect(call: Call, route: Route, done: Callable[[int], None]) -> None:
    flags = _descriptor_flags(call)
    blocking = not flags & os.O_NONBLOCK
    family = socket.AF_INET6 if ":" in route["address"] else socket.AF_INET
    connection = call.held.enter_context(socket.socket(family))
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    connection.setblocking(False)

    def hand_over(error: int) -> None:
        if error in (0, errno.EINPROGRESS):
            connection.setblocking(blocking)
            call.replace_descriptor(call.integer(0), connection.fileno(), flags & os.O_CLOEXEC)
        done(error)

    def settle(_mask: int) -> None:
        try:
            error = connection.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)
            if not error and "ticket" in route:
                connection.send(route["ticket"].encode())
            hand_over(error)
        except OSError as failure:
            done(failure.errno or errno.EIO)

    started = connection.connect_ex((route["address"], route["port"]))
    if started in (0, errno.EINPROGRESS) and (blocking or "ticket" in route):
        events.watch(connection.fileno(), select.POLLOUT, settle)
        call.held.callback(events.forget, connection.fileno())
    else:
        hand_over(started)


def _descriptor_flags(call: Call) -> int:
    with open(f"/proc/{call.thread}/fdinfo/{call.integer(0)}", "rb") as info:
        return next(int(line.split()[1], 8) for line in info if line.startswith(b"flags:"))
