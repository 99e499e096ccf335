"""An inlet that marks the question, and an outlet that signs the answer."""

from typing import Any


class Filter:
    def inlet(self, body: dict[str, Any]) -> dict[str, Any]:
        body["messages"][-1]["content"] += " (checked)"
        return body

    def outlet(self, body: dict[str, Any]) -> dict[str, Any]:
        body["messages"][-1]["content"] += " -- signed"
        return body
