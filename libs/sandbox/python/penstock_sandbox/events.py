"""A very small event loop: asyncio would double the supervisor's memory."""

import select
from collections.abc import Callable

_poller = select.poll()
_handlers: dict[int, Callable[[int], None]] = {}


def watch(descriptor: int, mask: int, handler: Callable[[int], None]) -> None:
    _handlers[descriptor] = handler
    _poller.register(descriptor, mask)


def forget(descriptor: int) -> None:
    if _handlers.pop(descriptor, None):
        _poller.unregister(descriptor)


def run_forever() -> None:
    while True:
        ready = [(number, _handlers[number], mask) for number, mask in _poller.poll()]
        for number, handler, mask in ready:
            if _handlers.get(number) is handler:
                handler(mask)
