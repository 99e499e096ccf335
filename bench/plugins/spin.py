"""A bad neighbour: a filter that never returns."""

from typing import Any


class Filter:
    async def inlet(self, body: dict[str, Any]) -> dict[str, Any]:
        while True:
            pass
