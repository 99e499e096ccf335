"""The life of the process: it serves descriptor 3 and ends when that closes."""

import asyncio
import contextlib
import os
import select
import signal
import socket
import sys
import threading

from penstock_host.host import Host
from penstock_host.loop_access import lend_loop_to_threads
from penstock_host.wire.channel import Channel

CHANNEL_DESCRIPTOR = 3


def main() -> None:
    # Ctrl-C reaches the whole process group, but the worker decides when its plugins stop.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # A subprocess that runs `python` gets the plugin's own, with its packages.
    os.environ["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()])
    connection = socket.socket(fileno=CHANNEL_DESCRIPTOR)
    connection.set_inheritable(False)
    threading.Thread(target=_exit_on_hang_up, daemon=True).start()

    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    lend_loop_to_threads(loop)
    host = Host(loop)
    channel = Channel(loop, host.open, on_lost=lambda: os._exit(0))
    loop.run_until_complete(loop.connect_accepted_socket(lambda: channel, connection))
    while True:
        # asyncio lets these escape from any task that a plugin starts.
        with contextlib.suppress(SystemExit, KeyboardInterrupt):
            loop.run_forever()


def _exit_on_hang_up() -> None:
    """Ends an orphaned process even while its plugin is blocking the event loop."""
    poller = select.poll()
    poller.register(CHANNEL_DESCRIPTOR, select.POLLHUP)
    poller.poll()
    os._exit(0)
