"""One session's view of the plugin: its `self`, its user and its metadata."""

import inspect
from collections.abc import Callable
from contextvars import Context
from functools import cached_property, partial
from typing import Any

from penstock_host.calls.metadata import Metadata
from penstock_host.encoding import JsonObject
from penstock_host.plugin.loading import Plugin
from penstock_host.plugin.state import Lease
from penstock_host.threads import Threads
from penstock_host.wire.session import Session


class Turn:
    def __init__(self, plugin: Plugin, threads: Threads, session: Session, begin: JsonObject):
        self.plugin = plugin
        self.threads = threads
        self.session = session
        self.context: JsonObject = begin["turn"] or {}
        self.metadata = Metadata(self.context.get("metadata", {}))
        # Gathered once, or a hook naming `__body__` would fetch the conversation for each chunk.
        self.stream_arguments: JsonObject | None = None
        self.capability: dict[str, str] | None = begin.get("platform")
        self.oauth_token: JsonObject | None = begin.get("oauthToken")
        self.envelope: JsonObject = begin.get("envelope", {})
        self.valves: JsonObject = begin["valves"]
        # A synchronous stream hook that has run once, and the context that it ran in.
        self.ready_stream: tuple[Callable[[object], Any], Context] | None = None
        self._begin = begin
        self._lease: Lease | None = None

    @property
    def instance(self) -> Any:
        """Made on first use, so that valves can be checked while the stored ones are invalid."""
        if self._lease is None:
            valves = self.plugin.valves["valves"].build(self.valves)
            self._lease = self.plugin.state.lease(self.context.get("user", {}).get("id"), valves)
        return self._lease.instance

    @property
    def has_begun(self) -> bool:
        return self._lease is not None

    @cached_property
    def user(self) -> JsonObject:
        user: JsonObject = self.context.get("user", {})
        valves = self.plugin.valves["userValves"].build(self._begin["userValves"])
        return user if valves is None else {**user, "valves": valves}

    @cached_property
    def request(self) -> object:
        from penstock_host.calls.http_request import build_request  # Starlette is slow to import.

        if not self.context:
            return None
        return build_request(self.context["request"], self.conversation, self.capability)

    async def conversation(self) -> JsonObject:
        """Asked for each time, since every round of tools adds to it."""
        body: JsonObject = await self.session.call("conversation", None) if self.context else {}
        return body

    async def invoke(self, name: str, arguments: JsonObject) -> Any:
        method: Callable[..., Any] = getattr(self.instance, name)
        if self.plugin.entry_point(name).is_async:
            result = method(**arguments)
        else:
            result = await self.threads.run(partial(method, **arguments))
        return await result if inspect.isawaitable(result) else result

    def report_edits(self) -> None:
        if patch := self.metadata.take_edits():
            self.session.send("note", "metadata", patch)

    def end(self) -> None:
        if self._lease:
            self._lease.release()
