"""Threads do not inherit context, so a plugin's own would lose the capability of its turn."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from penstock_host.calls.capability import CAPABILITY


def carry_capability() -> None:
    start, submit = threading.Thread.start, ThreadPoolExecutor.submit

    def start_carrying(thread: Any) -> None:
        thread.run = _carrying(thread.run)
        start(thread)

    def submit_carrying(pool: Any, work: Any, /, *arguments: Any, **options: Any) -> Any:
        return submit(pool, _carrying(work), *arguments, **options)

    threading.Thread.start = start_carrying  # type: ignore[method-assign, assignment]
    ThreadPoolExecutor.submit = submit_carrying  # type: ignore[method-assign]


def _carrying(work: Callable[..., Any]) -> Callable[..., Any]:
    capability = CAPABILITY.get()

    def run(*arguments: Any, **options: Any) -> Any:
        CAPABILITY.set(capability)
        return work(*arguments, **options)

    return run
