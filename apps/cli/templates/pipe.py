"""
title: Pipe
description: A model that repeats what it is told.
version: 0.1.0
"""

from collections.abc import AsyncIterator
from typing import Any

from pydantic import BaseModel, Field


class Pipe:
    class Valves(BaseModel):
        opening: str = Field(default="You said: ", description="How each answer begins.")

    def __init__(self) -> None:
        self.valves = self.Valves()

    async def pipe(self, body: dict[str, Any]) -> AsyncIterator[str]:
        yield self.valves.opening
        yield str(body["messages"][-1]["content"])
