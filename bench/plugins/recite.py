"""A pipe that streams as many words as it is asked for."""

from collections.abc import Iterator
from typing import Any


class Pipe:
    def pipe(self, body: dict[str, Any]) -> Iterator[str]:
        return (f" word{index}" for index in range(body["max_tokens"]))
