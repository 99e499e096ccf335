"""Calls and notes in both directions, as libs/protocol/src/frame.ts describes them."""

import asyncio
import itertools
from collections.abc import Callable
from typing import Any, Protocol

from penstock_host.encoding import encode
from penstock_host.faults import Fault, fault_of

WINDOW_BYTES = 256 * 1024


class Handler(Protocol):
    async def call(self, method: str, params: Any, call: "Call") -> object: ...
    def hurry(self, method: str, params: Any, call: "Call") -> bool:
        """Takes on a call that needs no task, if this is one, and later ends it."""

    def note(self, method: str, params: Any) -> None: ...
    def close(self) -> None: ...


class Call:
    """A call from the worker, while it is being served."""

    def __init__(self, session: "Session", number: int) -> None:
        self._session = session
        self._unacknowledged = 0
        self._resumed: asyncio.Event | None = None
        self.number = number
        self.cancelled = False
        self.task: asyncio.Task[None] | None = None
        self.interrupt: Callable[[], object] | None = None

    @property
    def running(self) -> bool:
        return self.interrupt is not None

    async def send(self, item: object) -> None:
        self.push(self.encode(item))
        await self.keep_pace()

    def encode(self, item: object) -> bytes:
        """The one step of sending that another thread may take."""
        return self._session.encode("item", self.number, item)

    def push(self, line: bytes) -> None:
        self._session.write(line)
        self._unacknowledged += len(line)
        if self._resumed is None and self._unacknowledged >= WINDOW_BYTES:
            self._resumed = asyncio.Event()
            self._session.send("wait", self.number)

    async def keep_pace(self) -> None:
        # Yielding lets the items leave even if the plugin goes on to block the loop.
        await (self._resumed.wait() if self._resumed else asyncio.sleep(0))

    def resume(self) -> None:
        if self._resumed:
            self._resumed.set()
        self._resumed = None
        self._unacknowledged = 0

    def cancel(self) -> None:
        self.cancelled = True
        if self.interrupt:
            self.interrupt()

    def end(self, result: object, error: BaseException | None = None) -> None:
        self.interrupt = None
        if error is None:
            try:
                self._session.send("done", self.number, result)
            except Exception as unsendable:
                error = unsendable
        if error is not None:
            cause = Fault("cancelled", "The call was cancelled.") if self.cancelled else error
            self._session.send("fail", self.number, fault_of(cause))
        self.resume()
        self._session.forget(self)


class Session:
    def __init__(
        self,
        loop: asyncio.AbstractEventLoop,
        number: int,
        write: Callable[[bytes], None],
        open_handler: Callable[["Session"], Handler],
    ) -> None:
        self.loop = loop
        self.closed = False
        self._number = number
        self._write = write
        self._serving: dict[int, Call] = {}
        self._awaited: dict[int, asyncio.Future[Any]] = {}
        self._call_numbers = itertools.count(1)
        self._handler = open_handler(self)

    def send(self, *frame: object) -> None:
        """A frame that cannot be encoded raises, and nothing is sent."""
        self.write(self.encode(*frame))

    def encode(self, *frame: object) -> bytes:
        return encode((self._number, frame))

    def write(self, line: bytes) -> None:
        if not self.closed:
            self._write(line)

    async def call(self, method: str, params: object) -> Any:
        if self.closed:
            raise Fault("cancelled", "The turn has ended.")
        number = next(self._call_numbers)
        self.send("call", number, method, params)
        answer = self._awaited[number] = self.loop.create_future()
        try:
            return await answer
        finally:
            if self._awaited.pop(number, None):
                self.send("cancel", number)

    def receive(self, frame: list[Any]) -> None:
        match frame:
            case ["call", number, method, params]:
                call = self._serving[number] = Call(self, number)
                if not self._handler.hurry(method, params, call):
                    call.task = self.loop.create_task(self._serve(call, method, params))
            case ["note", method, params]:
                self._handler.note(method, params)
            case ["close"]:
                self._close()
            case ["cancel", number] if number in self._serving:
                self._serving[number].cancel()
            case ["more", number] if number in self._serving:
                self._serving[number].resume()
            case ["done", number, result] if answer := self._take_awaited(number):
                answer.set_result(result)
            case ["fail", number, fault] if answer := self._take_awaited(number):
                answer.set_exception(Fault(**fault))

    def _take_awaited(self, number: int) -> asyncio.Future[Any] | None:
        answer = self._awaited.pop(number, None)
        return answer if answer and not answer.done() else None

    def forget(self, call: Call) -> None:
        del self._serving[call.number]

    async def _serve(self, call: Call, method: str, params: object) -> None:
        # Only from now on: a task cancelled before its first step would never send its `fail`.
        call.interrupt = call.task.cancel if call.task else None
        try:
            if call.cancelled:
                raise asyncio.CancelledError
            result = await self._handler.call(method, params, call)
        except BaseException as error:
            call.end(None, error)
        else:
            call.end(result)

    def _close(self) -> None:
        self.closed = True
        for call in self._serving.values():
            call.cancel()
        for answer in self._awaited.values():
            answer.cancel()
        self._handler.close()
