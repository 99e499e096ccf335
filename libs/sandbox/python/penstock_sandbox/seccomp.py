"""System call filters, compiled by libseccomp, which also kills calls of a foreign architecture."""

import ctypes
import errno
import functools
import os
import struct
from typing import TypedDict

from penstock_sandbox.kernel import syscall

SET_MODE_FILTER = 1
NEW_LISTENER = 1 << 3
WAIT_KILLABLE_RECV = 1 << 5
MASKED_EQUAL = 7
INSTRUCTION_SIZE = 8


class Rule(TypedDict):
    call: str
    action: int
    when: list[tuple[int, int, int]]  # An argument's index, a mask, and the value under the mask.


class Filter(TypedDict):
    otherwise: int
    rules: list[Rule]


@functools.cache
def _library() -> ctypes.CDLL:
    library = ctypes.CDLL("libseccomp.so.2")
    library.seccomp_init.restype = ctypes.c_void_p
    return library


def number_of(call: str) -> int:
    """Negative for a call that this architecture lacks."""
    return int(_library().seccomp_syscall_resolve_name(call.encode()))


def compile_filter(spec: Filter) -> bytes:
    library = _library()
    context = ctypes.c_void_p(library.seccomp_init(spec["otherwise"]))
    for rule in spec["rules"]:
        if (number := number_of(rule["call"])) < 0:
            continue
        tests = [struct.pack("IIQQ", at, MASKED_EQUAL, *test) for at, *test in rule["when"]]
        action = rule["action"]
        if library.seccomp_rule_add_array(context, action, number, len(tests), b"".join(tests)):
            raise OSError(f"libseccomp refused the rule for {rule['call']}")
    with open(os.memfd_create("filter"), "rb") as program:
        if library.seccomp_export_bpf(context, program.fileno()):
            raise OSError("libseccomp could not compile a filter")
        program.seek(0)
        return program.read()


def install(program: bytes, flags: int = 0) -> int:
    code = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // INSTRUCTION_SIZE, ctypes.addressof(code))
    return syscall(number_of("seccomp"), SET_MODE_FILTER, flags, header)


def install_with_listener(program: bytes) -> int:
    try:
        return install(program, NEW_LISTENER | WAIT_KILLABLE_RECV)
    except OSError as error:
        if error.errno != errno.EINVAL:
            raise
        # Before Linux 5.19 a signal can interrupt a call that is being answered.
        return install(program, NEW_LISTENER)
