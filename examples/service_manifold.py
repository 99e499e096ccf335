"""
title: Service manifold
description: Offers an OpenAI-compatible service's models, and tells the service who is asking.
version: 1.0.0
license: Apache-2.0
requirements: httpx
"""

from collections.abc import AsyncIterator
from fnmatch import fnmatchcase
from typing import Any

import httpx
from pydantic import BaseModel, Field, SecretStr


class Pipe:
    class Valves(BaseModel):
        base_url: str = Field(description="An OpenAI-compatible service, ending in /v1.")
        api_key: SecretStr = SecretStr("")
        models: list[str] = Field(
            default=["*"], description="Which models to offer, such as llama-*."
        )

    def __init__(self) -> None:
        self.valves = self.Valves.model_construct()  # The required ones are set later.

    async def pipes(self) -> list[dict[str, str]]:
        async with self._client() as service:
            listed = (await service.get("models", timeout=10)).raise_for_status().json()["data"]
        return [{"id": m["id"], "name": m["id"]} for m in listed if self._offers(m["id"])]

    async def pipe(self, body: dict[str, Any], __user__: dict[str, Any]) -> AsyncIterator[str]:
        model = body["model"].partition(".")[2]  # The id is "<this function>.<model>".
        if not self._offers(model):
            raise PermissionError(f"{model} is not offered.")
        request = {**body, "model": model, "user": __user__["id"], "stream": True}
        async with (
            self._client() as service,
            service.stream("POST", "chat/completions", json=request) as response,
        ):
            async for line in response.raise_for_status().aiter_lines():
                # A line that starts with "data:" is passed on as the chunk that it holds.
                if line.startswith("data:"):
                    yield line

    def _offers(self, model: str) -> bool:
        return any(fnmatchcase(model, pattern) for pattern in self.valves.models)

    def _client(self) -> httpx.AsyncClient:
        key = self.valves.api_key.get_secret_value()
        return httpx.AsyncClient(
            base_url=self.valves.base_url,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=httpx.Timeout(300, connect=10),
        )
