"""A filter that reports each call of its hooks. The benchmark appends its own `tell`."""

from collections.abc import Callable
from typing import Any

tell: Callable[[str], None] = print


class Filter:
    def inlet(self, body: dict[str, Any]) -> dict[str, Any]:
        tell(f"{body['messages'][0]['content']} inlet")
        return body

    def outlet(self, body: dict[str, Any]) -> dict[str, Any]:
        tell(f"{body['messages'][0]['content']} outlet")
        return body
