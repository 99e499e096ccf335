"""What a `Pipeline` expects of the Pipelines server: its arguments, and its lifecycle hooks."""

import asyncio
import contextvars
import inspect

from penstock_host.calls.turn import Turn
from penstock_host.encoding import JsonObject
from penstock_host.plugin.entry_point import EntryPoint
from penstock_host.plugin.loading import Plugin
from penstock_host.threads import Threads


def hook_arguments(turn: Turn, entry_point: EntryPoint) -> JsonObject:
    """`inlet(body, user)`, whatever the second is called."""
    return {parameter.name: _user(turn) for parameter in entry_point.ordinary[1:2]}


def pipe_arguments(turn: Turn, body: JsonObject) -> JsonObject:
    from utils.pipelines.main import get_last_user_message  # On the path only for a pipeline.

    is_manifold = turn.plugin.model_list is not None
    return {
        "user_message": get_last_user_message(body["messages"]),
        "model_id": body["model"].partition(".")[2] if is_manifold else turn.plugin.id,
        "messages": body["messages"],
        "body": {**body, "user": _user(turn)},
    }


def _user(turn: Turn) -> JsonObject:
    return {key: turn.user.get(key) for key in ("id", "name", "email", "role")}


class Lifecycle:
    """Runs the hooks on the constructed instance, so that every user's copy has what they set."""

    def __init__(self, plugin: Plugin, threads: Threads) -> None:
        self._plugin = plugin
        self._threads = threads
        self._started = False
        self._applied: JsonObject | None = None
        self._change: asyncio.Task[None] | None = None

    async def prepare(self, valves: JsonObject) -> None:
        """Every call waits for the hook that is running, and none can cancel it for the others."""
        while self._change and not self._change.done():
            await asyncio.shield(self._change)
        if valves != self._applied:
            self._change = asyncio.create_task(self._apply(valves), context=contextvars.Context())
            await asyncio.shield(self._change)

    async def stop(self) -> None:
        if self._started:
            self._started = False
            await self._run("on_shutdown")

    async def _apply(self, valves: JsonObject) -> None:
        plugin = self._plugin
        if (built := plugin.valves["valves"].build(valves)) is not None:
            plugin.instance.valves = built
        if not self._started:
            await self._run("on_startup")
            self._started = True
        # The constructor saw only defaults, so valves that were set before the start are news too.
        if valves or self._applied:
            await self._run("on_valves_updated")
        plugin.state = type(plugin.state)(plugin.instance)
        self._applied = valves

    async def _run(self, name: str) -> None:
        if callable(hook := getattr(self._plugin.instance, name, None)):
            result = hook() if EntryPoint(hook).is_async else await self._threads.run(hook)
            if inspect.isawaitable(result):
                await result
