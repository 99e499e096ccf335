"""`schemas`, as pipelines import it from the Pipelines server."""

from typing import Any

from pydantic import BaseModel


class OpenAIChatMessage(BaseModel, extra="allow"):
    role: str
    content: str | list[Any]


class OpenAIChatCompletionForm(BaseModel, extra="allow"):
    model: str
    messages: list[OpenAIChatMessage]
    stream: bool = True


class FilterForm(BaseModel, extra="allow"):
    body: dict[str, Any]
    user: dict[str, Any] | None = None
