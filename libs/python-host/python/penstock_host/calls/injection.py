"""The `__parameters__` that an entry point receives by naming them."""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from penstock_host.calls.turn import Turn
from penstock_host.encoding import JsonObject, encode
from penstock_host.plugin.entry_point import EntryPoint
from penstock_host.wire.session import Call

Callback = Callable[..., Awaitable[Any]]

FROM_TURN: dict[str, Callable[[Turn], object]] = {
    "__user__": lambda turn: turn.user,
    "__id__": lambda turn: turn.plugin.id,
    "__metadata__": lambda turn: turn.metadata.share(),
    "__model__": lambda turn: turn.context.get("model"),
    "__request__": lambda turn: turn.request,
    "__files__": lambda turn: turn.metadata.share().get("files"),
    "__features__": lambda turn: turn.metadata.share().get("features") or {},
    "__chat_id__": lambda turn: turn.metadata.values.get("chat_id"),
    "__message_id__": lambda turn: turn.metadata.values.get("message_id"),
    "__session_id__": lambda turn: turn.metadata.values.get("session_id"),
    "__task__": lambda turn: turn.metadata.values.get("task"),
    "__task_body__": lambda turn: turn.metadata.values.get("task_body"),
    "__oauth_token__": lambda turn: turn.oauth_token,
    "__event_call__": lambda turn: _asker(turn),
}


async def inject(
    turn: Turn, entry_point: EntryPoint, call: Call | None = None, **given: object
) -> JsonObject:
    """With a `call`, events are sent as its items. `given` holds what only the caller knows."""
    arguments: JsonObject = {}
    for parameter in entry_point.injected:
        name = parameter.name
        if name in given:
            arguments[name] = given[name]
        elif name in FROM_TURN:
            arguments[name] = FROM_TURN[name](turn)
        elif name == "__event_emitter__":
            arguments[name] = _emitter(turn, call)
        elif name == "__body__":
            arguments[name] = await turn.conversation()
        elif name == "__messages__":
            arguments[name] = (await turn.conversation()).get("messages", [])
        elif parameter.default is parameter.empty:
            arguments[name] = None
    return arguments


def tool_callable(turn: Turn, name: str) -> Callback:
    async def use_tool(**arguments: object) -> Any:
        params = {"name": name, "arguments": encode(arguments).decode()}
        return await _on_host_loop(turn, turn.session.call("useTool", params))

    return use_tool


def _emitter(turn: Turn, call: Call | None) -> Callback:
    async def send(event: JsonObject) -> None:
        if call and call.running:
            await call.send({"event": event})
        else:
            turn.session.send("note", "event", event)
            await asyncio.sleep(0)

    async def emit(event: object) -> None:
        if isinstance(event, dict) and "type" not in event:
            # Open WebUI lets these pass unseen, so plugins that emit them must not fail.
            print('An event without a "type" was dropped.', file=sys.stderr)
            return
        await _on_host_loop(turn, send(_checked(event)))

    return emit


def _asker(turn: Turn) -> Callback:
    async def ask(event: object) -> Any:
        return await _on_host_loop(turn, turn.session.call("ask", _checked(event)))

    return ask


def _checked(event: object) -> JsonObject:
    if isinstance(event, dict) and isinstance(event.get("type"), str):
        return event
    raise TypeError('An event must be a dict with a "type", such as {"type": "status", "data": {}}')


def _on_host_loop(turn: Turn, work: Coroutine[Any, Any, Any]) -> Awaitable[Any]:
    """Synchronous plugins reach these callbacks through `asyncio.run`, on a loop of their own."""
    loop = turn.session.loop
    if asyncio.get_running_loop() is loop:
        return work
    return asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, loop))
