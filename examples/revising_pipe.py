"""
title: Draft and revise
description: A model that drafts its answer, checks it, and shows only the revision.
version: 1.0.0
license: Apache-2.0
requirements: openai
"""

from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

from openai import AsyncOpenAI
from pydantic import BaseModel, Field, SecretStr

REVISE = (
    "Check your answer for mistakes and omissions, then write it again. "
    "Reply with the improved answer alone."
)


class Pipe:
    class Valves(BaseModel):
        base_url: str = Field(description="An OpenAI-compatible service, ending in /v1.")
        api_key: SecretStr = SecretStr("")
        model: str = Field(description="The service's model that drafts and revises.")
        instruction: str = Field(
            default=REVISE, description="What the model is told after its draft."
        )

    def __init__(self) -> None:
        self.valves = self.Valves.model_construct()  # The required ones are set later.

    async def pipe(
        self, body: dict[str, Any], __event_emitter__: Callable[[dict[str, Any]], Awaitable[None]]
    ) -> AsyncIterator[BaseModel]:
        async def show(description: str, done: bool) -> None:
            data = {"description": description, "done": done}
            await __event_emitter__({"type": "status", "data": data})

        valves, messages = self.valves, body["messages"]
        key = valves.api_key.get_secret_value() or "none"  # The client insists on one.
        async with AsyncOpenAI(base_url=valves.base_url, api_key=key) as client:
            complete = client.chat.completions.create
            await show("Drafting", done=False)
            draft = await complete(model=valves.model, messages=messages)
            await show("Drafted", done=True)

            review = [
                {"role": "assistant", "content": draft.choices[0].message.content or ""},
                {"role": "user", "content": valves.instruction},
            ]
            revision = await complete(model=valves.model, messages=messages + review, stream=True)
            async for chunk in revision:
                yield chunk
