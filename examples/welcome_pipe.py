"""
title: Welcome
description: Answers before any model is connected, and explains how to connect one.
version: 1.0.0
license: Apache-2.0
"""

from collections.abc import AsyncIterator
from typing import Any

GREETING = """\
Hello, {name}. Penstock is running. This answer comes from a Python plugin, not from a model.

To connect a model, give Penstock the address of any OpenAI-compatible server:

    OPENAI_API_BASE_URL=http://localhost:11434/v1 OPENAI_API_KEY=your-key npm start

An administrator can also add connections in the console, under Administration.
Their models then appear in `GET /v1/models`.

To write or install a plugin, see docs/plugins.md and the examples folder.
"""


class Pipe:
    async def pipe(self, body: dict[str, Any], __user__: dict[str, Any]) -> AsyncIterator[str]:
        greeting = GREETING.format(name=__user__.get("name") or "there")
        for line in greeting.splitlines(keepends=True):
            yield line
