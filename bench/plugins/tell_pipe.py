"""A pipe that answers as the drill's model does, and reports each of its calls."""

import asyncio
from collections.abc import AsyncIterator, Callable
from typing import Any

tell: Callable[[str], None] = print  # The drill appends its own.


class Pipe:
    async def pipe(self, body: dict[str, Any]) -> AsyncIterator[str]:
        question = body["messages"][0]["content"]
        tell(f"{question[:32]} pipe")
        yield question
        await asyncio.sleep(0.02)
        yield " end"
