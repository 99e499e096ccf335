"""Changes to files that Landlock cannot judge, made here on the caller's behalf.

Each file is opened first and named afterwards, so the worker judges the very file that changes,
whatever the caller does to its links or its memory in the meantime.
"""

import errno
import os
from collections.abc import Callable
from typing import NamedTuple

from penstock_sandbox.call import Call
from penstock_sandbox.kernel import checked, libc

AT_FDCWD = -100
AT_SYMLINK_NOFOLLOW = 0x100
TWO_TIMES = 32
SELF = b"/proc/self/"


class Change(NamedTuple):
    files: list[str]
    make: Callable[[], object]


def _pin(call: Call, start: int, path: bytes, flags: int = 0) -> str:
    """Opens what the caller means by a path; an empty one means the descriptor `start` itself."""
    origin = f"/proc/{call.thread}/{'cwd' if start == AT_FDCWD else f'fd/{start}'}".encode()
    if path.startswith(SELF):
        path = f"/proc/{call.thread}/".encode() + path.removeprefix(SELF)
    descriptor = os.open(os.path.join(origin, path) if path else origin, os.O_PATH | flags)
    call.held.callback(os.close, descriptor)
    return f"/proc/self/fd/{descriptor}"


def _path(call: Call, index: int) -> bytes:
    if not (path := call.text(index)):
        raise OSError(errno.ENOENT, "The path is empty")
    return path


def _chmod(call: Call, start: int, path: bytes, mode: int) -> Change:
    file = _pin(call, start, path)
    return Change([file], lambda: os.chmod(file, mode))


def _truncate(call: Call) -> Change:
    file = _pin(call, AT_FDCWD, _path(call, 0))
    return Change([file], lambda: os.truncate(file, call.args[1]))


def _set_times(call: Call) -> Change:
    path = _path(call, 1) if call.args[1] else b""
    flags = os.O_NOFOLLOW if path and call.args[3] & AT_SYMLINK_NOFOLLOW else 0
    file = _pin(call, call.integer(0), path, flags)
    times = call.read(2, TWO_TIMES).ljust(TWO_TIMES, b"\0") if call.args[2] else None
    return Change([file], lambda: checked(libc.utimensat(AT_FDCWD, file.encode(), times, 0)))


def _rename(call: Call, old: tuple[int, int], new: tuple[int, int], flags: int = 0) -> Change:
    """Changes two folders. Each side is a starting descriptor and the index of its path."""
    folders, entries = [], []
    for start, index in (old, new):
        parent, name = os.path.split(_path(call, index).rstrip(b"/"))
        folders.append(folder := _pin(call, start, parent))
        entries += [AT_FDCWD, os.path.join(folder.encode(), name)]
    return Change(folders, lambda: checked(libc.renameat2(*entries, flags)))


CHANGES: dict[str, Callable[[Call], Change]] = {
    "chmod": lambda call: _chmod(call, AT_FDCWD, _path(call, 0), call.integer(1)),
    "fchmod": lambda call: _chmod(call, call.integer(0), b"", call.integer(1)),
    "fchmodat": lambda call: _chmod(call, call.integer(0), _path(call, 1), call.integer(2)),
    "truncate": _truncate,
    "utimensat": _set_times,
    "rename": lambda call: _rename(call, (AT_FDCWD, 0), (AT_FDCWD, 1)),
    "renameat": lambda call: _rename(call, (call.integer(0), 1), (call.integer(2), 3)),
    "renameat2": lambda call: _rename(
        call, (call.integer(0), 1), (call.integer(2), 3), call.integer(4)
    ),
}
