"""Routes each session's methods to the one plugin that this process holds."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from penstock_host.calls import actions, filters, pipes, tools, valve_options
from penstock_host.calls.capability import CAPABILITY, OWN_VALVES
from penstock_host.calls.pipelines import Lifecycle
from penstock_host.calls.turn import Turn
from penstock_host.faults import Fault
from penstock_host.plugin.description import describe
from penstock_host.plugin.loading import Plugin
from penstock_host.threads import Threads
from penstock_host.wire.session import Call, Session

TURN_METHODS: dict[str, Callable[[Turn, Any, Call], Awaitable[object]]] = {
    "stream": filters.run_stream,
    "hook": filters.run_hook,
    "tool": tools.run_tool,
    "action": actions.run_action,
    "observe": actions.observe,
    "pipe": pipes.run_pipe,
    "models": pipes.list_models,
}


class Host:
    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.threads = Threads(loop)
        self.plugin: Plugin | None = None
        self.lifecycle: Lifecycle | None = None

    def open(self, session: Session) -> "SessionHandler":
        return SessionHandler(self, session)


class SessionHandler:
    def __init__(self, host: Host, session: Session) -> None:
        self._host = host
        self._session = session
        self._turn: Turn | None = None

    async def call(self, method: str, params: Any, call: Call) -> object:
        if method == "ping":
            return None
        if method == "load":
            OWN_VALVES.set((params["id"], params["valves"]))
            self._host.plugin = Plugin(params)
            if self._host.plugin.style == "pipeline":
                self._host.lifecycle = Lifecycle(self._host.plugin, self._host.threads)
            return describe(self._host.plugin)
        lifecycle = self._host.lifecycle
        if method == "unload":
            if lifecycle:
                await lifecycle.stop()
            return None
        turn = self._turn
        if turn is None:
            raise Fault("internal", f"`{method}` came before `load` and `begin`.")
        if method == "checkValves":
            return turn.plugin.valves[params["scope"]].check(params["values"])
        CAPABILITY.set(turn.capability)
        OWN_VALVES.set((turn.plugin.id, turn.valves))
        if method == "valveOptions":
            return await valve_options.list_options(turn, params)
        if lifecycle and not turn.has_begun:
            await lifecycle.prepare(turn.valves)
        if method == "prepare":
            return None
        try:
            return await TURN_METHODS[method](turn, params, call)
        finally:
            turn.report_edits()

    def hurry(self, method: str, params: Any, call: Call) -> bool:
        turn = self._turn
        return method == "stream" and turn is not None and filters.hurry_stream(turn, params, call)

    def note(self, method: str, params: Any) -> None:
        if method == "begin" and self._host.plugin:
            self._turn = Turn(self._host.plugin, self._host.threads, self._session, params)
        elif method == "metadata" and self._turn:
            self._turn.metadata.apply(params)

    def close(self) -> None:
        if self._turn:
            self._turn.end()
