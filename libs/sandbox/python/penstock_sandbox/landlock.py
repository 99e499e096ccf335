"""Landlock, as described in landlock(7)."""

import os
import struct
from typing import TypedDict

from penstock_sandbox.kernel import syscall

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
ASK_FOR_VERSION = 1
PATH_BENEATH = 1


class Ruleset(TypedDict):
    files: int
    network: int
    scopes: int
    grants: list[tuple[str, int]]


def abi() -> int:
    try:
        return syscall(CREATE_RULESET, None, 0, ASK_FOR_VERSION)
    except OSError:
        return 0


def restrict_self(rules: Ruleset) -> None:
    handled = struct.pack("QQQ", rules["files"], rules["network"], rules["scopes"])
    ruleset = syscall(CREATE_RULESET, handled, len(handled), 0)
    for path, rights in rules["grants"]:
        target = os.open(path, os.O_PATH)
        syscall(ADD_RULE, ruleset, PATH_BENEATH, struct.pack("=Qi", rights, target), 0)
        os.close(target)
    syscall(RESTRICT_SELF, ruleset, 0)
