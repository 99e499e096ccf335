"""Lets synchronous plugin code start tasks.

Open WebUI calls a plain `def` on its event loop, so plugins emit events from one with
`asyncio.create_task(...)`. Here it runs in a thread, where asyncio would find no loop.
"""

import asyncio
import functools
import threading
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from penstock_host.threads import THREAD_NAME


class LoopFromThread:
    """The host's loop, with the methods that such code calls made safe for another thread."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self.call_soon = loop.call_soon_threadsafe

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loop, name)

    def create_task(self, coroutine: Coroutine[Any, Any, Any], **options: Any) -> Any:
        async def start() -> asyncio.Task[Any]:
            return self._loop.create_task(coroutine, **options)

        return self.run_until_complete(start())

    def run_until_complete(self, work: Awaitable[Any]) -> Any:
        async def wait() -> Any:
            return await work

        return asyncio.run_coroutine_threadsafe(wait(), self._loop).result()


def lend_loop_to_threads(loop: asyncio.AbstractEventLoop) -> None:
    lent = LoopFromThread(loop)
    for name, substitute in (
        ("create_task", lent.create_task),
        ("ensure_future", lent.create_task),
        ("get_event_loop", lambda: lent),
    ):
        setattr(asyncio, name, _when_loopless(getattr(asyncio, name), substitute))


def _when_loopless(usual: Callable[..., Any], substitute: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(usual)
    def call(*arguments: Any, **options: Any) -> Any:
        try:
            return usual(*arguments, **options)
        except RuntimeError:
            if threading.current_thread().name != THREAD_NAME:
                raise
        return substitute(*arguments, **options)

    return call
