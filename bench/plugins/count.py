"""An inlet that adds one mark to the question."""

from typing import Any


class Filter:
    def inlet(self, body: dict[str, Any]) -> dict[str, Any]:
        body["messages"][-1]["content"] += "+"
        return body
