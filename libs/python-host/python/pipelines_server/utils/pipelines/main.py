"""Helpers for messages, chunks and tools."""

import sys
import time
import uuid

from open_webui.utils.misc import (
    add_or_update_system_message,
    get_last_assistant_message,
    get_last_user_message,
    get_system_message,
    pop_system_message,
    remove_system_message,
)
from penstock_host.encoding import JsonObject
from penstock_host.plugin.tool_specs import find_tools

__all__ = [
    "add_or_update_system_message",
    "get_last_assistant_message",
    "get_last_user_message",
    "get_system_message",
    "get_tools_specs",
    "pop_system_message",
    "remove_system_message",
    "stream_message_template",
]


def stream_message_template(model: str, message: str) -> JsonObject:
    choice = {"index": 0, "delta": {"content": message}, "logprobs": None, "finish_reason": None}
    label = {"id": f"{model}-{uuid.uuid4()}", "model": model, "created": int(time.time())}
    return {**label, "object": "chat.completion.chunk", "choices": [choice]}


def get_tools_specs(tools: object) -> list[JsonObject]:
    module = vars(sys.modules[type(tools).__module__])
    return [tool.spec for tool in find_tools(tools, module)[0].values()]
