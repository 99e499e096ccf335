"""The turn's tools, in the shape of `__tools__`."""

from collections.abc import Awaitable, Callable
from typing import Any

from open_webui._standin import platform
from open_webui._standin.awaiting import awaitable_or_not


@awaitable_or_not
def get_tools(request: object, tool_ids: list[str], *_: object, **__: object) -> dict[str, Any]:
    tools = platform.call("tools.list", tool_ids=tool_ids)
    return {name: {**tool, "callable": _callable(tool)} for name, tool in tools.items()}


def _callable(tool: dict[str, Any]) -> Callable[..., Awaitable[Any]]:
    async def use_tool(**arguments: object) -> Any:
        which = {"tool_id": tool["tool_id"], "name": tool["method"]}
        return await platform.call_async("tools.call", **which, arguments=arguments)

    return use_tool
