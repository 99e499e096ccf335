"""
title: Action
description: A button that counts the words of an answer.
version: 0.1.0
"""

from collections.abc import Awaitable, Callable
from typing import Any

Emitter = Callable[[dict[str, object]], Awaitable[None]]


class Action:
    async def action(self, body: dict[str, Any], __event_emitter__: Emitter) -> None:
        words = len(body["messages"][-1]["content"].split())
        notice = {"type": "info", "content": f"Words: {words}"}
        await __event_emitter__({"type": "notification", "data": notice})
