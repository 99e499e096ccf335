"""A tool that reports each of its calls. The benchmark appends its own `tell`."""

from collections.abc import Callable

tell: Callable[[str], None] = print


class Tools:
    def echo(self, text: str) -> str:
        """Repeats a text."""
        tell(f"{text} echo")
        return text
