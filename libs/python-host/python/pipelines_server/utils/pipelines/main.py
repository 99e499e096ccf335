"""Helpers for messages, chunks and tools."""

import sys
import time
import uuid
from typing import Any

from penstock_host.encoding import JsonObject
from penstock_host.plugin.tool_specs import find_tools


def stream_message_template(model: str, message: str) -> JsonObject:
    choice = {"index": 0, "delta": {"content": message}, "logprobs": None, "finish_reason": None}
    label = {"id": f"{model}-{uuid.uuid4()}", "model": model, "created": int(time.time())}
    return {**label, "object": "chat.completion.chunk", "choices": [choice]}


def get_tools_specs(tools: object) -> list[JsonObject]:
    module = vars(sys.modules[type(tools).__module__])
    return [tool.spec for tool in find_tools(tools, module)[0].values()]


def _latest(role: str, messages: list[JsonObject]) -> Any:
    content = next((m.get("content") for m in reversed(messages) if m["role"] == role), None)
    if isinstance(content, list):
        return next((part["text"] for part in content if part["type"] == "text"), "")
    return content


def get_last_user_message(messages: list[JsonObject]) -> Any:
    return _latest("user", messages)


def get_last_assistant_message(messages: list[JsonObject]) -> Any:
    return _latest("assistant", messages)


def get_system_message(messages: list[JsonObject]) -> JsonObject | None:
    return next((message for message in messages if message["role"] == "system"), None)


def remove_system_message(messages: list[JsonObject]) -> list[JsonObject]:
    return [message for message in messages if message["role"] != "system"]


def pop_system_message(messages: list[JsonObject]) -> tuple[JsonObject | None, list[JsonObject]]:
    return get_system_message(messages), remove_system_message(messages)


def add_or_update_system_message(content: str, messages: list[JsonObject]) -> list[JsonObject]:
    if messages and messages[0]["role"] == "system":
        messages[0]["content"] = f"{content}\n{messages[0]['content']}"
    else:
        messages.insert(0, {"role": "system", "content": content})
    return messages
