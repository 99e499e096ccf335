"""A filter that marks the turn in each hook, and reports its inlet and its outlet."""

from collections.abc import Callable
from typing import Any

tell: Callable[[str], None] = print  # The drill appends its own.


class Filter:
    def inlet(self, body: dict[str, Any]) -> dict[str, Any]:
        question = body["messages"][0]
        tell(f"{question['content'][:32]} inlet")
        question["content"] = question["content"].replace("secret", "masked")
        return body

    def stream(self, event: dict[str, Any]) -> dict[str, Any]:
        for choice in event["choices"]:
            if text := choice["delta"].get("content"):
                choice["delta"]["content"] = text.upper()
        return event

    def outlet(self, body: dict[str, Any]) -> dict[str, Any]:
        tell(f"{body['messages'][0]['content'][:32]} outlet")
        body["messages"][-1]["content"] += " SIGNED"
        return body
