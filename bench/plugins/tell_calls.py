"""A tool that reports each of its calls."""

from collections.abc import Callable

tell: Callable[[str], None] = print  # The drill appends its own.


class Tools:
    def echo(self, text: str) -> str:
        """Repeats a text."""
        tell(f"{text[:32]} echo")
        return text
