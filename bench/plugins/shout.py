"""A stream hook that rewrites every chunk."""

from typing import Any


class Filter:
    def stream(self, event: dict[str, Any]) -> dict[str, Any]:
        for choice in event.get("choices", []):
            delta = choice.get("delta", {})
            if delta.get("content"):
                delta["content"] = delta["content"].upper()
        return event
