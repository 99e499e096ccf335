"""What a new process does to itself before it becomes the command."""

import contextlib
import fcntl
import os
import resource
import signal
import socket
from typing import NamedTuple, NoReturn, TypedDict

from penstock_sandbox import kernel, landlock, seccomp

CANNOT_RUN = 127


class Launch(TypedDict):
    sandbox: int
    argv: list[str]
    env: dict[str, str]
    cwd: str
    temporary: str
    streams: list[str]
    landlock: landlock.Ruleset
    profile: str
    rlimits: dict[str, int]
    nice: int
    oomScore: int


class Filters(NamedTuple):
    asked: bytes
    refused: bytes
    allowed: bytes


def start(launch: Launch, streams: list[int], filters: Filters) -> tuple[int, int | None]:
    """Returns the process and its seccomp listener, of which a failed start has none."""
    ours, theirs = socket.socketpair()
    with ours:
        with theirs:
            if (pid := os.fork()) == 0:
                _become(launch, streams, filters, theirs)
        _, listeners, _, _ = socket.recv_fds(ours, 1, 1)
    return pid, next(iter(listeners), None)


def complain(stderr: int, launch: Launch, error: BaseException) -> None:
    with contextlib.suppress(OSError):
        os.write(stderr, os.fsencode(f"Cannot start {launch['argv'][0]}: {error}\n"))


def _become(
    launch: Launch, streams: list[int], filters: Filters, parent: socket.socket
) -> NoReturn:
    try:
        os.setpgid(0, 0)
        _keep_only(streams, parent.fileno())
        _limit(launch)
        os.chdir(launch["cwd"])
        landlock.restrict_self(launch["landlock"])
        listener = seccomp.install_with_listener(filters.asked)
        seccomp.install(filters.refused)
        seccomp.install(filters.allowed)
        socket.send_fds(parent, [b"."], [listener])
        os.close(listener)
        os.execvpe(launch["argv"][0], launch["argv"], launch["env"])
    except BaseException as error:
        complain(2, launch, error)
    finally:
        os._exit(CANNOT_RUN)


def _keep_only(streams: list[int], parent: int) -> None:
    """Numbers the streams from 0, and closes all that belongs to other sandboxes."""
    copies = [fcntl.fcntl(stream, fcntl.F_DUPFD, len(streams)) for stream in streams]
    for number, copy in enumerate(copies):
        os.dup2(copy, number)
    for number in map(int, os.listdir("/proc/self/fd")):
        if number >= len(streams) and number != parent:
            os.closerange(number, number + 1)  # Unlike close(), it forgives the listing's own.


def _limit(launch: Launch) -> None:
    kernel.prctl(kernel.PR_SET_PDEATHSIG, signal.SIGKILL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.nice(launch["nice"])
    with open("/proc/self/oom_score_adj", "w") as score:
        score.write(str(launch["oomScore"]))
    for name, wanted in launch["rlimits"].items():
        kind = getattr(resource, name)
        _, ceiling = resource.getrlimit(kind)
        value = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        resource.setrlimit(kind, (value, value))
