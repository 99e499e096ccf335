"""
title: Tidy and export
description: Two buttons under an answer. One removes its Markdown emphasis; one saves it as a file.
version: 1.0.0
license: Apache-2.0
"""

import base64
import re
from collections.abc import Awaitable, Callable
from typing import Any

Callback = Callable[[dict[str, Any]], Awaitable[Any]]

EMPHASIS = re.compile(r"\*\*(.+?)\*\*")


class Action:
    def __init__(self) -> None:
        self.actions = [
            {"id": "plain", "name": "Remove emphasis"},
            {"id": "export", "name": "Save as Markdown"},
        ]

    async def action(
        self,
        body: dict[str, Any],
        __id__: str,
        __event_emitter__: Callback,
        __event_call__: Callback,
    ) -> dict[str, Any] | None:
        if __id__ == "plain":
            return {
                "messages": [{"id": body["id"], "content": EMPHASIS.sub(r"\1", body["content"])}]
            }

        question = {"title": "Save as Markdown", "message": "File name", "value": "answer"}
        name = await __event_call__({"type": "input", "data": question}) or "answer"
        url = "data:text/markdown;base64," + base64.b64encode(body["content"].encode()).decode()
        file = {"type": "file", "name": f"{name}.md", "url": url}
        await __event_emitter__({"type": "files", "data": {"files": [file]}})
        return None
