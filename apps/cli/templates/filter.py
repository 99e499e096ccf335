"""
title: Filter
description: Gives the model an instruction with every request.
version: 0.1.0
"""

from typing import Any

from pydantic import BaseModel, Field


class Filter:
    class Valves(BaseModel):
        priority: int = Field(default=0, description="Filters with lower numbers run first.")
        instruction: str = Field(default="Answer briefly.", description="What to tell the model.")

    def __init__(self) -> None:
        self.valves = self.Valves()

    async def inlet(self, body: dict[str, Any]) -> dict[str, Any]:
        body["messages"].insert(0, {"role": "system", "content": self.valves.instruction})
        return body
