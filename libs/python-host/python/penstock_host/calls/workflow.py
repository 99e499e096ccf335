"""`workflow["tools"][id].run(...)`. The API decides on each call, and a worker makes it."""

import asyncio
import json
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from penstock_host.calls.turn import Turn
from penstock_host.encoding import encode, plain
from penstock_host.faults import Fault

# These are not the inner tool's doing, and must reach the API as they are.
TURN_ENDING = {"worker_lost", "cancelled", "audit_unavailable", "internal"}


class ToolError(Exception):
    """A tool in a chain failed, or was refused."""


class ChainedTool:
    """Each attribute is a method of the tool. A tool with only one also answers to `run`."""

    def __init__(self, turn: Turn, tool_id: str, is_async: bool) -> None:
        self._turn = turn
        self._id = tool_id
        self._is_async = is_async

    def __getattr__(self, method: str) -> Callable[..., Any]:
        if method.startswith("_"):
            raise AttributeError(method)

        def call(given: object = None, /, **keywords: object) -> Any:
            work = self._call(method, plain(given or {}) | keywords)
            if self._is_async:
                return work
            return asyncio.run_coroutine_threadsafe(work, self._turn.session.loop).result()

        return call

    async def _call(self, method: str, arguments: object) -> Any:
        link = {"tool": self._id, "method": method, "arguments": encode(arguments).decode()}
        try:
            text = await self._turn.session.call("runTool", link)
        except Fault as fault:
            if fault.data["code"] in TURN_ENDING:
                raise
            raise ToolError(f'The tool "{self._id}" failed: {fault}') from None
        try:
            return json.loads(text) if text.startswith("{") else text
        except ValueError:
            return text


class ChainedTools(Mapping[str, ChainedTool]):
    """Lists the turn's tools and those that the source names. Any other is refused when called."""

    def __init__(self, turn: Turn, *, is_async: bool) -> None:
        self._turn = turn
        self._is_async = is_async
        self._ids = sorted({*turn.plugin.chains, *turn.metadata.values.get("tool_ids", [])})

    def __getitem__(self, tool_id: str) -> ChainedTool:
        return ChainedTool(self._turn, tool_id, self._is_async)

    def __contains__(self, tool_id: object) -> bool:
        return tool_id in self._ids

    def __iter__(self) -> Iterator[str]:
        return iter(self._ids)

    def __len__(self) -> int:
        return len(self._ids)
