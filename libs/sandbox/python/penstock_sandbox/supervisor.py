"""The parent of all of a worker's sandboxes. It kills them when the worker's end of stdin closes.

Orders arrive on stdin and reports leave on stdout, as JSON lines: see src/supervisor/messages.ts.
"""

import contextlib
import json
import os
import resource
import select
import signal
import socket
import sys
from typing import Any

from penstock_sandbox import child, events, kernel, landlock, seccomp
from penstock_sandbox.questions import Questions

TICKET_LENGTH = 32
# A sandbox can leave folders that are unreadable, or nested deeper than a path can be long.
REMOVE = 'chmod -R u+rwX -- "$0"; rm -rf -- "$0"'


class Sandbox:
    def __init__(self, group: int, questions: Questions | None, temporary: str) -> None:
        self.group = group
        self.questions = questions
        self.temporary = temporary
        self.code: int | None = None

    def send(self, number: int) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.group, number)

    def is_gone(self) -> bool:
        try:
            os.waitid(os.P_PGID, self.group, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        except ChildProcessError:
            return True
        return False


class Supervisor:
    def __init__(self, door: str) -> None:
        self._door = socket.socket(socket.AF_UNIX)
        self._door.bind(door)
        self._door.listen(socket.SOMAXCONN)
        self._door.setblocking(False)
        self._streams: dict[str, int] = {}
        self._sandboxes: dict[int, Sandbox] = {}
        self._filters: dict[str, child.Filters] = {}
        self._unread = b""

    def read_orders(self, _mask: int) -> None:
        if not (received := os.read(0, 65536)):
            sys.exit()
        *lines, self._unread = (self._unread + received).split(b"\n")
        for line in lines:
            self._obey(json.loads(line))

    def reap(self) -> None:
        with contextlib.suppress(ChildProcessError):
            while ended := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT):
                led = [each for each in self._sandboxes.values() if each.group == ended.si_pid]
                for sandbox in led:
                    sandbox.send(signal.SIGKILL)
                _, status = os.waitpid(ended.si_pid, 0)
                for sandbox in led:
                    sandbox.code = os.waitstatus_to_exitcode(status)
        for number, sandbox in list(self._sandboxes.items()):
            if sandbox.code is not None and sandbox.is_gone():
                del self._sandboxes[number]
                if sandbox.questions:
                    sandbox.questions.close()
                with contextlib.suppress(OSError):  # At the latest, it goes with its parent.
                    _remove(sandbox.temporary)
                _report(type="exited", sandbox=number, code=sandbox.code)

    def kill_all(self) -> None:
        for sandbox in self._sandboxes.values():
            sandbox.send(signal.SIGKILL)
        with contextlib.suppress(ChildProcessError):
            while True:
                os.wait()

    def _obey(self, order: Any) -> None:
        sandbox = self._sandboxes.get(order.get("sandbox"))
        match order["type"]:
            case "filters":
                specs = [order[name] for name in child.Filters._fields]
                self._filters[order["profile"]] = child.Filters(*map(seccomp.compile_filter, specs))
                calls = [rule["call"] for rule in order["asked"]["rules"]]
                self._names = {seccomp.number_of(call): call for call in calls}
            case "launch":
                self._launch(order)
            case "signal" if sandbox:
                sandbox.send(signal.Signals[order["signal"]])
            case "answer" if sandbox and sandbox.questions:
                sandbox.questions.answer(order)

    def _launch(self, launch: child.Launch) -> None:
        number = launch["sandbox"]
        streams: list[int] = []
        try:
            streams.extend(map(self._claim, launch["streams"]))
            pid, listener = child.start(launch, streams, self._filters[launch["profile"]])
        except OSError as error:
            for stderr in streams[2:3]:
                child.complain(stderr, launch, error)
            _report(type="exited", sandbox=number, code=child.CANNOT_RUN)
            return
        finally:
            for stream in streams:
                os.close(stream)

        def ask(question: dict[str, object]) -> None:
            _report(type="question", sandbox=number, **question)

        questions = None if listener is None else Questions(listener, self._names, ask)
        self._sandboxes[number] = Sandbox(pid, questions, launch["temporary"])
        _report(type="started", sandbox=number, pid=pid)

    def _claim(self, ticket: str) -> int:
        """Node cannot pass a descriptor, so it connects to the door and names each connection."""
        while ticket not in self._streams:
            stream, _ = self._door.accept()
            name = stream.recv(TICKET_LENGTH, socket.MSG_WAITALL).decode()
            self._streams[name] = stream.detach()
        return self._streams.pop(ticket)


def _report(**message: object) -> None:
    print(json.dumps(message), flush=True)


def _remove(folder: str) -> int:
    quiet = [(os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)]
    return os.posix_spawn("/bin/sh", ["sh", "-c", REMOVE, folder], {}, file_actions=quiet)


def main() -> None:
    folder, door = sys.argv[1:]
    kernel.renounce_privileges()
    kernel.prctl(kernel.PR_SET_CHILD_SUBREAPER, 1)
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    supervisor = Supervisor(door)

    woken, wake = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
    # A service manager stops every process at once, but the worker decides when plugins stop.
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: None)
        # Python retries no ioctl, and a sandbox takes EINTR from connect() for a connection begun.
        signal.siginterrupt(number, False)

    def on_signal(_mask: int) -> None:
        os.read(woken, 65536)
        supervisor.reap()

    events.watch(woken, select.POLLIN, on_signal)
    events.watch(0, select.POLLIN, supervisor.read_orders)
    try:
        python = {"interpreter": os.path.realpath(sys.executable), "installation": sys.base_prefix}
        _report(type="ready", abi=landlock.abi(), **python)
        events.run_forever()
    finally:
        supervisor.kill_all()
        os.waitpid(_remove(folder), 0)
