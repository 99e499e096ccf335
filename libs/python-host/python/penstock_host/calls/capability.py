"""The capability under which the running code reaches the platform: its `url` and `token`."""

from contextvars import ContextVar
from typing import Any

# Tasks inherit it, so background work keeps the capability of the call that started it.
CAPABILITY: ContextVar[dict[str, str] | None] = ContextVar("capability", default=None)

# The plugin's id and valves, which its constructor may ask for before there is any turn.
OWN_VALVES: ContextVar[tuple[str, dict[str, Any]]] = ContextVar("own_valves")
