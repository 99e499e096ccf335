"""The capability under which the running code reaches the platform: its `url` and `token`."""

from contextvars import ContextVar

# Tasks inherit it, so background work keeps the capability of the call that started it.
CAPABILITY: ContextVar[dict[str, str] | None] = ContextVar("capability", default=None)
