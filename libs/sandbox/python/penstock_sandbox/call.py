"""A system call that the kernel holds until it is answered, as in seccomp_unotify(2)."""

import contextlib
import ctypes
import errno
import fcntl
import os
import struct

RECEIVE, SEND, IS_VALID, ADD_DESCRIPTOR = 0xC0502100, 0xC0182101, 0x40082102, 0x40182103
NOTIFICATION = struct.Struct("QIIiIQ6Q")
CONTINUE = 1
AT_THIS_NUMBER = 1
PATH_MAX = 4096


class Call:
    def __init__(self, listener: int) -> None:
        received = bytearray(NOTIFICATION.size)
        fcntl.ioctl(listener, RECEIVE, received)
        fields: tuple[int, ...] = NOTIFICATION.unpack(received)
        self.id, self.thread, _, self.number, _, _, *self.args = fields
        self.listener = listener
        self.held = contextlib.ExitStack()  # Released with the answer.

    def integer(self, index: int) -> int:
        """An argument of C's type `int`, whose upper half the kernel ignores."""
        return ctypes.c_int(self.args[index]).value

    def read(self, index: int, size: int) -> bytes:
        """Copies what an argument points to. Only the copy is ever judged or used."""
        with open(f"/proc/{self.thread}/mem", "rb", buffering=0) as memory:
            return os.pread(memory.fileno(), size, self.args[index])

    def set_bits(self, index: int, offset: int, bits: int) -> None:
        """Changes a 32-bit field of the structure that an argument points to."""
        at = self.args[index] + offset
        with open(f"/proc/{self.thread}/mem", "r+b", buffering=0) as memory:
            field = int.from_bytes(os.pread(memory.fileno(), 4, at), "little")
            os.pwrite(memory.fileno(), (field | bits).to_bytes(4, "little"), at)

    def text(self, index: int) -> bytes:
        text, end, _ = self.read(index, PATH_MAX).partition(b"\0")
        if not end:
            raise OSError(errno.ENAMETOOLONG, "The path has no end")
        return text

    def is_waiting(self) -> bool:
        try:
            fcntl.ioctl(self.listener, IS_VALID, struct.pack("Q", self.id))
        except OSError:
            return False
        return True

    def replace_descriptor(self, number: int, ours: int, flags: int) -> None:
        request = struct.pack("QIIII", self.id, AT_THIS_NUMBER, ours, number, flags)
        fcntl.ioctl(self.listener, ADD_DESCRIPTOR, request)

    def finish(self, error: int = 0, flags: int = 0) -> None:
        # The caller may have been killed or interrupted in the meantime.
        with self.held, contextlib.suppress(FileNotFoundError):
            fcntl.ioctl(self.listener, SEND, struct.pack("QqiI", self.id, 0, -error, flags))
