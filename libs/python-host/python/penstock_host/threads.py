"""Runs synchronous plugin code off the event loop.

Waking a thread costs more than most hooks do, so one thread takes a whole batch of jobs, and the
loop waits a moment for it. More threads join only when jobs are left waiting behind a slow one.
"""

import asyncio
import contextlib
import ctypes
import queue
import threading
from collections import deque
from collections.abc import Callable
from contextvars import Context, copy_context
from typing import Any, TypeVar

T = TypeVar("T")

PATIENCE_SECONDS = 0.003
THREAD_NAME = "plugin-call"


class Interrupted(BaseException):
    """Raised inside a thread whose call was cancelled."""


class Job:
    def __init__(self, work: Callable[[], Any], context: Context, on_stop: Callable[["Job"], None]):
        self._work = work
        self._context = context
        self._lock = threading.Lock()
        self._thread: int | None = None
        self._interrupted = False
        self.on_stop = on_stop
        self.result: Any = None
        self.error: BaseException | None = None

    def run(self) -> None:
        try:
            try:
                self._occupy(threading.get_ident())
                if not self._interrupted:
                    self.result = self._context.run(self._work)
            finally:
                self._occupy(None)
        except BaseException as error:
            self.error = error

    def interrupt(self) -> None:
        """Takes effect at the thread's next bytecode, so after any blocking call returns."""
        with self._lock:
            if self._thread is not None and not self._interrupted:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(self._thread), ctypes.py_object(Interrupted)
                )
            self._interrupted = True

    def _occupy(self, thread: int | None) -> None:
        with self._lock:
            self._thread = thread


class Threads:
    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self._waiting: deque[Job] = deque()
        self._finished: deque[Job] = deque()
        self._wake_ups: queue.SimpleQueue[None] = queue.SimpleQueue()
        self._idle: list[None] = []  # One entry a thread: a counter that needs no lock.
        self._is_recruiting = False
        # Set while the loop waits for a thread to run out of jobs.
        self._drained: queue.SimpleQueue[None] | None = None

    def submit(self, job: Job) -> None:
        """Its `on_stop` is called on the event loop."""
        self._waiting.append(job)
        if not self._is_recruiting:
            self._is_recruiting = True
            self._loop.call_soon(self._recruit, 1)

    async def run(self, work: Callable[[], T], context: Context | None = None) -> T:
        """When cancelled, interrupts the work and raises only once it has stopped."""
        stopped = asyncio.Event()
        job = Job(work, copy_context() if context is None else context, lambda _: stopped.set())
        self.submit(job)

        cancellation = None
        while not stopped.is_set():
            try:
                await stopped.wait()
            except asyncio.CancelledError as error:
                cancellation = error
                job.interrupt()
        if failure := cancellation or job.error:
            raise failure
        result: T = job.result
        return result

    def _recruit(self, count: int) -> None:
        if count := min(count, len(self._waiting)):
            self._drained = queue.SimpleQueue()
            # At the limit of threads or of memory, the jobs wait for the threads that there are.
            with contextlib.suppress(RuntimeError):
                for _ in range(count):
                    self._wake_one()
            with contextlib.suppress(queue.Empty):
                self._drained.get(timeout=PATIENCE_SECONDS)
            self._drained = None
        self._is_recruiting = bool(self._waiting)
        if self._is_recruiting:
            self._loop.call_soon(self._recruit, count * 2)
        self._deliver()

    def _wake_one(self) -> None:
        if self._idle:
            self._idle.pop()
            self._wake_ups.put(None)
        else:
            threading.Thread(target=self._serve, name=THREAD_NAME, daemon=True).start()

    def _serve(self) -> None:
        while True:
            self._drain()
            self._idle.append(None)
            if drained := self._drained:
                drained.put(None)
            else:
                self._loop.call_soon_threadsafe(self._deliver)
            self._wake_ups.get()

    def _drain(self) -> None:
        while True:
            try:
                job = self._waiting.popleft()
            except IndexError:
                return
            job.run()
            # Should the next job block, `_recruit` delivers this one.
            self._finished.append(job)

    def _deliver(self) -> None:
        while self._finished:
            job = self._finished.popleft()
            job.on_stop(job)
