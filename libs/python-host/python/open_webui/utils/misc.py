"""Helpers for lists of messages."""

from collections.abc import Iterable, Mapping
from typing import Any

Message = dict[str, Any]


def _first(role: str, messages: Iterable[Message]) -> Message | None:
    return next((message for message in messages if message.get("role") == role), None)


def get_content_from_message(message: Message | None) -> Any:
    content = (message or {}).get("content")
    if not isinstance(content, list):
        return content
    return next((part["text"] for part in content if part.get("type") == "text"), None)


def get_last_user_message_item(messages: list[Message]) -> Message | None:
    return _first("user", reversed(messages))


def get_last_assistant_message_item(messages: list[Message]) -> Message | None:
    return _first("assistant", reversed(messages))


def get_last_user_message(messages: list[Message]) -> Any:
    return get_content_from_message(get_last_user_message_item(messages))


def get_last_assistant_message(messages: list[Message]) -> Any:
    return get_content_from_message(get_last_assistant_message_item(messages))


def get_system_message(messages: list[Message]) -> Message | None:
    return _first("system", messages)


def remove_system_message(messages: list[Message]) -> list[Message]:
    return [message for message in messages if message.get("role") != "system"]


def pop_system_message(messages: list[Message]) -> tuple[Message | None, list[Message]]:
    return get_system_message(messages), remove_system_message(messages)


def get_messages_content(messages: list[Message]) -> str:
    return "\n".join(f"{m['role'].upper()}: {get_content_from_message(m)}" for m in messages)


def get_message_list(messages_map: Mapping[str, Message] | None, message_id: str) -> list[Message]:
    """The branch that ends in this message."""
    unvisited, branch = dict(messages_map or {}), []
    while message := unvisited.pop(message_id, None):
        branch.append(message)
        message_id = message.get("parentId", "")
    return branch[::-1]


def update_message_content(message: Message, content: str, append: bool = True) -> Message:
    whole = message["content"]
    parts = [p for p in whole if p["type"] == "text"] if isinstance(whole, list) else [message]
    for part in parts:
        key = "content" if part is message else "text"
        part[key] = f"{part[key]}\n{content}" if append else f"{content}\n{part[key]}"
    return message


def _add_or_update(
    role: str, at: int, content: str, messages: list[Message], append: bool
) -> list[Message]:
    if messages and messages[at].get("role") == role:
        update_message_content(messages[at], content, append)
    else:
        messages.insert(len(messages) if at else 0, {"role": role, "content": content})
    return messages


def add_or_update_system_message(
    content: str, messages: list[Message], append: bool = False
) -> list[Message]:
    return _add_or_update("system", 0, content, messages, append)


def add_or_update_user_message(
    content: str, messages: list[Message], append: bool = True
) -> list[Message]:
    return _add_or_update("user", -1, content, messages, append)


def append_or_update_assistant_message(content: str, messages: list[Message]) -> list[Message]:
    return _add_or_update("assistant", -1, content, messages, True)


def prepend_to_first_user_message_content(content: str, messages: list[Message]) -> list[Message]:
    if message := _first("user", messages):
        update_message_content(message, content, append=False)
    return messages


def deep_update(target: dict[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    for key, value in changes.items():
        nested = isinstance(value, Mapping)
        target[key] = deep_update(target.get(key, {}), value) if nested else value
    return target
