"""The filters mask, shout and sign of bench/plugins, as LiteLLM callbacks."""

import re
from collections.abc import AsyncIterator
from typing import Any

from litellm.integrations.custom_logger import CustomLogger

CPF = re.compile(r"\d{3}\.\d{3}\.\d{3}-\d{2}")


class Mask(CustomLogger):
    async def async_pre_call_hook(self, data: dict[str, Any], **_: Any) -> dict[str, Any]:
        for message in data["messages"]:
            message["content"] = CPF.sub("[cpf]", message["content"])
        return data


class Shout(CustomLogger):
    async def async_post_call_streaming_iterator_hook(
        self, response: AsyncIterator[Any], **_: Any
    ) -> AsyncIterator[Any]:
        async for chunk in response:
            for choice in chunk.choices:
                if choice.delta.content:
                    choice.delta.content = choice.delta.content.upper()
            yield chunk


class Sign(CustomLogger):
    async def async_pre_call_hook(self, data: dict[str, Any], **_: Any) -> dict[str, Any]:
        data["messages"][-1]["content"] += " (checked)"
        return data

    async def async_post_call_streaming_iterator_hook(
        self, response: AsyncIterator[Any], **_: Any
    ) -> AsyncIterator[Any]:
        async for chunk in response:
            for choice in chunk.choices:
                if choice.finish_reason:
                    choice.delta.content = f"{choice.delta.content or ''} -- signed"
            yield chunk


mask, shout, sign = Mask(), Shout(), Sign()
