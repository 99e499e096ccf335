"""
title: Personal data redaction
description: Masks e-mail addresses and phone, card and CPF numbers, to and from the model.
version: 1.0.0
license: Apache-2.0
"""

import re
from typing import Any, Literal

from pydantic import BaseModel, Field

Kind = Literal["email", "phone", "cpf", "card"]

# Every repetition is bounded, so that no input can make the search slow.
PATTERNS: dict[Kind, re.Pattern[str]] = {
    "email": re.compile(r"[\w.+%-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}"),
    "phone": re.compile(r"\+\d(?:[ ().-]{0,2}\d){7,14}(?!\d)|\(\d{2,3}\) ?\d{3,5}-\d{4}(?!\d)"),
    "cpf": re.compile(r"(?<!\d)\d{3}\.?\d{3}\.?\d{3}-?\d{2}(?!\d)"),
    "card": re.compile(
        r"(?<!\d)(?:\d{4}[ -]\d{6}[ -]\d{4,5}|(?:\d{4}[ -]){3}\d{4}|[2-6]\d{13,18})(?!\d)"
    ),
}


class Filter:
    class Valves(BaseModel):
        priority: int = Field(default=0, description="Filters with lower numbers run first.")
        kinds: list[Kind] = Field(default=list(PATTERNS), description="What to mask.")

    def __init__(self) -> None:
        self.valves = self.Valves()

    async def inlet(self, body: dict[str, Any]) -> dict[str, Any]:
        return self._mask_messages(body)

    async def request(self, body: dict[str, Any]) -> dict[str, Any]:
        """Runs before each call to the model, so it also sees what tools have returned."""
        return self._mask_messages(body)

    async def outlet(self, body: dict[str, Any]) -> dict[str, Any]:
        return self._mask_messages(body)

    def _mask_messages(self, body: dict[str, Any]) -> dict[str, Any]:
        for message in body["messages"]:
            content = message.get("content")
            if isinstance(content, str):
                message["content"] = self._mask(content)
            elif isinstance(content, list):
                for part in content:
                    if isinstance(part.get("text"), str):
                        part["text"] = self._mask(part["text"])
        return body

    def _mask(self, text: str) -> str:
        for kind, pattern in PATTERNS.items():
            if kind in self.valves.kinds:
                text = pattern.sub(f"[{kind}]", text)
        return text
