"""
title: Tool
description: Greets someone.
version: 0.1.0
"""

from collections.abc import Awaitable, Callable

from pydantic import BaseModel, Field

Emitter = Callable[[dict[str, object]], Awaitable[None]]


class Tools:
    class Valves(BaseModel):
        greeting: str = Field(default="Hello", description="The word to greet with.")

    def __init__(self) -> None:
        self.valves = self.Valves()

    async def greet(self, name: str, __event_emitter__: Emitter) -> str:
        """
        Greet someone by name.

        :param name: Who to greet.
        """
        status = {"description": f"Greeting {name}", "done": True}
        await __event_emitter__({"type": "status", "data": status})
        return f"{self.valves.greeting}, {name}!"
