"""Carries one sandbox's held calls to the worker, and carries out the answers."""

import errno
import itertools
import os
import select
from collections.abc import Callable
from typing import NotRequired, TypedDict

from penstock_sandbox import connections, events
from penstock_sandbox.call import CONTINUE, Call
from penstock_sandbox.files import CHANGES, Change

SA_FLAGS_OFFSET, SA_RESTART = 8, 0x10000000


class Answer(TypedDict):
    sandbox: int
    question: int
    verdict: str
    errno: NotRequired[int]
    route: NotRequired[connections.Route]


class Questions:
    def __init__(
        self, listener: int, names: dict[int, str], ask: Callable[[dict[str, object]], None]
    ) -> None:
        self._listener = listener
        self._names = names
        self._ask = ask
        self._numbers = itertools.count()
        self._open: dict[int, tuple[Call, Change | None]] = {}
        events.watch(listener, select.POLLIN, self._receive)

    def close(self) -> None:
        for number in list(self._open):
            self._finish(number, errno.ESRCH)
        events.forget(self._listener)
        os.close(self._listener)

    def answer(self, answer: Answer) -> None:
        number = answer["question"]
        if number not in self._open:
            return
        call, change = self._open[number]
        try:
            match answer["verdict"]:
                case "continue":
                    self._finish(number, 0, CONTINUE)
                case "make-restarting" if call.is_waiting():
                    call.set_bits(1, SA_FLAGS_OFFSET, SA_RESTART)
                    self._finish(number, 0, CONTINUE)
                case "change" if change and call.is_waiting():
                    change.make()
                    self._finish(number, 0)
                case "connect" if call.is_waiting():
                    connections.connect(call, answer["route"], lambda e: self._finish(number, e))
                case _:
                    self._finish(number, answer.get("errno", errno.EPERM))
        except (OSError, OverflowError) as error:
            self._finish(number, _code(error))

    def _receive(self, mask: int) -> None:
        if not mask & select.POLLIN:
            events.forget(self._listener)
            return
        try:
            call = Call(self._listener)
        except FileNotFoundError:
            return
        # What is held for an interrupted call must not pile up.
        for number in [n for n, (held, _) in self._open.items() if not held.is_waiting()]:
            self._finish(number, errno.EINTR)
        try:
            self._put(call)
        except (OSError, OverflowError) as error:
            call.finish(_code(error))

    def _put(self, call: Call) -> None:
        name = self._names[call.number]
        change = CHANGES[name](call) if name in CHANGES else None
        question: dict[str, object] = {
            "question": (number := next(self._numbers)),
            "call": name,
            "args": [str(argument) for argument in call.args],
            "paths": [os.readlink(file) for file in change.files] if change else [],
            "address": connections.requested_address(call).hex() if name == "connect" else "",
        }
        self._open[number] = (call, change)
        self._ask(question)

    def _finish(self, number: int, error: int, flags: int = 0) -> None:
        call, _ = self._open.pop(number)
        call.finish(error, flags)


def _code(error: OSError | OverflowError) -> int:
    return (error.errno if isinstance(error, OSError) else None) or errno.EINVAL
